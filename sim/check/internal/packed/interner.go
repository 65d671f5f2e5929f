package packed

import (
	"hash/maphash"
	"unsafe"

	"github.com/sseprove/sseprove/sim/check/internal/graph"
)

// interner numbers values from 0, in the order that they are met. A hash only finds candidates.
type interner[T any] struct {
	memory *graph.Memory
	values []*T
	// newest has one more than the latest id with a hash, and older the same for the id before each.
	newest map[uint64]uint32
	older  []uint32
}

// indexBytes is about what an interner holds for a value, beside the value.
const indexBytes = 64

func (in *interner[T]) find(hash uint64, same func(*T) bool, keep func() *T) uint32 {
	newest := in.newest[hash]
	for at := newest; at != 0; at = in.older[at-1] {
		if same(in.values[at-1]) {
			return at - 1
		}
	}
	if in.newest == nil {
		in.newest = map[uint64]uint32{}
	}
	kept := keep()
	in.values, in.older = append(in.values, kept), append(in.older, newest)
	in.newest[hash] = uint32(len(in.values))
	in.memory.Add(int64(unsafe.Sizeof(*kept)) + indexBytes)
	return uint32(len(in.values) - 1)
}

var seed = maphash.MakeSeed()

func intern[T comparable](in *interner[T], value *T) uint32 {
	return in.find(maphash.Comparable(seed, *value), func(old *T) bool { return *old == *value }, func() *T { return new(*value) })
}
