package graph

import (
	"math/bits"
	"sync"
)

// shard is one share of a set of states. Shards grow one at a time, and workers seldom want the same one.
type shard[N Node] struct {
	mu sync.Mutex
	table[N]
	// fresh has the states that were new, if the writer keeps them.
	fresh list[N]
	// The padding keeps two shards off one cache line.
	_ [56]byte
}

const batchSize = 128

type batch[N Node] struct {
	length  int
	entries [batchSize]entry[N]
}

// writer is one worker's way into the shards. It gathers entries, to lock and probe for many at once.
type writer[N Node] struct {
	shards    []shard[N]
	batches   []*batch[N]
	pool      *pool[N]
	keepFresh bool
	// added counts the states that were new.
	added uint64
	// fetched only keeps the compiler from dropping the loads that warm the cache.
	fetched uint64
}

func newWriter[N Node](shards []shard[N], p *pool[N], keepFresh bool) writer[N] {
	return writer[N]{shards: shards, batches: make([]*batch[N], len(shards)), pool: p, keepFresh: keepFresh}
}

func (w *writer[N]) write(shard int, node N, bits uint64) {
	b := w.batches[shard]
	if b == nil || b.length == batchSize {
		b = w.flush(shard)
	}
	b.entries[b.length] = entry[N]{node, bits}
	b.length++
}

// flush empties a shard's batch into it.
func (w *writer[N]) flush(shard int) *batch[N] {
	b, s := w.batches[shard], &w.shards[shard]
	if b == nil {
		w.batches[shard] = new(batch[N])
		return w.batches[shard]
	}
	entries := b.entries[:b.length]
	s.mu.Lock()
	s.reserve(w.pool, len(entries))
	// No load of this pass waits for another, so their cache misses overlap.
	var homes [batchSize]uint64
	size, slots, fetched := s.size(), s.blocks, uint64(0)
	for i := range entries {
		homes[i] = home(entries[i].node, s.salt, size)
		fetched += slots.at(homes[i]).bits
	}
	// Whether a state is new cannot be predicted, so this pass does not branch on it.
	kept, nodes := 0, uint64(0)
	for i, e := range entries {
		slot := s.probe(e.node, homes[i])
		seen := slot.bits
		*slot = entry[N]{e.node, seen | e.bits}
		e.bits &^= seen
		entries[kept] = e
		kept += int(any1(e.bits))
		nodes += 1 - any1(seen)
	}
	s.count += nodes
	for _, e := range entries[:kept] {
		if w.added += uint64(bits.OnesCount64(e.bits)); w.keepFresh {
			s.fresh.add(w.pool, e)
		}
	}
	s.mu.Unlock()
	b.length, w.fetched = 0, fetched
	return b
}

// any1 is 1 if any bit is set, and else 0.
func any1(word uint64) uint64 { return (word | -word) >> 63 }

func (w *writer[N]) flushAll() {
	for shard, b := range w.batches {
		if b != nil && b.length > 0 {
			w.flush(shard)
		}
	}
}
