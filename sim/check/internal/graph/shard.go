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
	_     [64]byte // keeps two shards off one cache line
}

const batchSize = 128

type batch[N Node] struct {
	length  uint64
	entries [batchSize]entry[N]
}

// add needs a batch that is not full, and reports whether it now is. It drops an entry with no states.
func (b *batch[N]) add(node N, bits uint64) bool {
	b.entries[b.length%batchSize] = entry[N]{node, bits}
	b.length += nonzero(bits)
	return b.length == batchSize
}

// writer is one worker's way into the shards. It gathers entries, to lock and probe for many at once.
type writer[N Node] struct {
	shards    []shard[N]
	batches   []batch[N]
	pool      *pool[N]
	keepFresh bool
	// added counts the states that were new.
	added uint64
	// fetched only keeps the compiler from dropping the loads that warm the cache.
	fetched uint64
}

func newWriter[N Node](shards []shard[N], p *pool[N], keepFresh bool) writer[N] {
	return writer[N]{shards: shards, batches: make([]batch[N], len(shards)), pool: p, keepFresh: keepFresh}
}

// flush empties a shard's batch into it.
func (w *writer[N]) flush(shard int) {
	b, s := &w.batches[shard], &w.shards[shard]
	entries := b.entries[:b.length]
	b.length = 0
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.reserve(w.pool, len(entries)) {
		return
	}
	var homes [batchSize]uint64
	var firsts [batchSize]*entry[N]
	size, slots, fetched := s.size(), s.blocks, uint64(0)
	for i := range entries {
		homes[i] = home(entries[i].node, s.salt, size)
		firsts[i] = slots.at(homes[i])
	}
	// This pass is short and no load in it waits for another, so many cache misses overlap.
	for _, slot := range firsts[:len(entries)] {
		fetched += slot.bits
	}
	// Whether a state is new cannot be predicted, so this pass does not branch on it.
	kept, nodes := 0, uint64(0)
	for i, e := range entries {
		slot := firsts[i]
		if nonzero(difference(slot.node, e.node))&nonzero(slot.bits) != 0 {
			slot = s.probe(e.node, homes[i])
		}
		seen := slot.bits
		*slot = entry[N]{e.node, seen | e.bits}
		e.bits &^= seen
		entries[kept] = e
		kept += int(nonzero(e.bits))
		nodes += 1 - nonzero(seen)
	}
	s.count += nodes
	for _, e := range entries[:kept] {
		if w.added += uint64(bits.OnesCount64(e.bits)); w.keepFresh {
			s.fresh.add(w.pool, e)
		}
	}
	w.fetched = fetched
}

func (w *writer[N]) flushAll() {
	for shard := range w.batches {
		if w.batches[shard].length > 0 {
			w.flush(shard)
		}
	}
}
