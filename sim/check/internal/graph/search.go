package graph

import (
	"context"
	"math/bits"
	"slices"
	"unsafe"
)

// Search is a breadth-first search, one level at a time. Its counts depend on neither the
// number of workers nor how nodes are numbered.
type Search[N Node] struct {
	// Depth is how many levels have been expanded, and States how many states are that near the start.
	Depth  int
	States uint64
	// Taken counts, for each note, the states that have taken an edge with it.
	Taken []uint64

	Problem[N]
	pool      *pool[N]
	seen      []shard[N]
	shardBits int
	workers   []*worker[N]
	// levels has the states of each level, by shard. All but the last are emptied, unless keep is set.
	levels [][]list[N]
	keep   bool
}

type worker[N Node] struct {
	writer[N]
	edges []Edge[N]
	taken []uint64
	// places is merge's index: for each hash, one more than a place in the list.
	places []uint32
	// The padding keeps two workers off one cache line.
	_ [64]byte
}

// NewSearch starts a search. Close gives its memory back.
func NewSearch[N Node](p Problem[N]) *Search[N] {
	s := &Search[N]{Problem: p, pool: &pool[N]{memory: p.Memory}, shardBits: min(max(6, bits.Len(uint(4*p.Workers-1))), 8)}
	s.seen = make([]shard[N], 1<<s.shardBits)
	for range p.Workers {
		s.workers = append(s.workers, &worker[N]{writer: newWriter(s.seen, s.pool, true)})
	}
	s.Memory.Add(s.batchBytes())
	s.workers[0].batches[s.shardOf(p.Start)].add(p.Start, 1)
	s.workers[0].flushAll()
	s.endLevel()
	return s
}

func (s *Search[N]) batchBytes() int64 {
	return int64(len(s.workers)*len(s.seen)) * int64(unsafe.Sizeof(batch[N]{}))
}

// Close ends the search.
func (s *Search[N]) Close() {
	for _, w := range s.workers {
		s.Memory.Add(-4 * int64(cap(w.places)))
	}
	s.Memory.Add(-s.batchBytes())
	s.pool.close()
	s.seen, s.workers, s.levels = nil, nil, nil
}

// Done reports whether every state has been expanded.
func (s *Search[N]) Done() bool {
	return !slices.ContainsFunc(s.levels[s.Depth], func(l list[N]) bool { return l.length > 0 })
}

// Step expands one level. After an error the counts are still those of the last whole level.
func (s *Search[N]) Step(ctx context.Context) error {
	level := s.levels[s.Depth]
	// The longest lists go first, so that the workers end together.
	slices.SortFunc(level, func(a, b list[N]) int { return len(b.blocks) - len(a.blocks) })
	err := s.share(ctx, len(level), func(worker, job int) {
		w, frontier := s.workers[worker], &level[job]
		if s.Budgets.lanes > 1 {
			w.merge(frontier)
		}
		for i := 0; i < len(frontier.blocks) && s.halted(ctx) == nil; i++ {
			s.expand(w, frontier.run(i))
		}
		if !s.keep {
			frontier.cut(s.pool, 0)
		}
	})
	if err == nil {
		err = s.share(ctx, len(s.workers), func(_, job int) { s.workers[job].flushAll() })
	}
	if err == nil {
		s.Depth++
		s.endLevel()
	}
	return err
}

func (s *Search[N]) endLevel() {
	level := make([]list[N], len(s.seen))
	for i := range s.seen {
		level[i], s.seen[i].fresh = s.seen[i].fresh, list[N]{}
	}
	s.levels = append(s.levels, level)
	for _, w := range s.workers {
		s.Taken = reach(s.Taken, len(w.taken)-1)
		for note, count := range w.taken {
			s.Taken[note] += count
		}
		clear(w.taken)
		s.States, w.added = s.States+w.added, 0
	}
}

// reach lengthens counts until it has an element at i.
func reach(counts []uint64, i int) []uint64 {
	return append(counts, make([]uint64, max(0, i+1-len(counts)))...)
}

func (s *Search[N]) shardOf(node N) int {
	const odd = 0xA24BAED4963EE407
	h := node[0] & s.Home[0] * odd
	for i := 1; len(node) > 1 && i < len(node); i++ {
		h = (h ^ node[i]&s.Home[i]) * odd
	}
	return int(h >> ((64 - s.shardBits) & 63))
}

func (s *Search[N]) expand(w *worker[N], entries []entry[N]) {
	for _, e := range entries {
		from, counters := split(s.Budgets, e.node)
		w.edges = s.Graph.Edges(from, w.edges[:0])
		for rest := w.edges; len(rest) > 0; {
			if rest = s.follow(w, rest, counters, e.bits); len(rest) > 0 {
				w.taken = reach(w.taken, int(rest[0].Note()))
				w.flush(s.shardOf(rest[0].To))
			}
		}
	}
}

// follow takes states along edges, and returns the edges from the first that it has no room for.
// It is the innermost loop, and calls nothing so that its variables stay in registers.
func (s *Search[N]) follow(w *worker[N], edges []Edge[N], counters, states uint64) []Edge[N] {
	for i := range edges {
		edge := &edges[i]
		b, c := &w.batches[s.shardOf(edge.To)], &s.Budgets.costs[edge.Cost()]
		if b.length == batchSize || int(edge.Note()) >= len(w.taken) {
			return edges[i:]
		}
		lanes := c.payers(counters, states)
		w.taken[edge.Note()] += uint64(bits.OnesCount64(lanes))
		b.add(paid(c, edge.To, counters), lanes<<(c.stride&63))
	}
	return nil
}

// merge joins the entries of a list that have the same node, so that their states move together.
func (w *worker[N]) merge(l *list[N]) {
	size := 2 * l.length
	if size >= 1<<32 {
		return
	}
	if had := cap(w.places); uint64(had) < size {
		w.places = make([]uint32, 2*size)
		w.pool.memory.Add(4 * int64(cap(w.places)-had))
	}
	places, length := w.places[:size], uint32(0)
	clear(places)
	for block := range l.blocks {
		for _, e := range l.run(block) {
			i := home(e.node, 0, size)
			for places[i] != 0 && l.blocks.at(uint64(places[i]-1)).node != e.node {
				if i++; i == size {
					i = 0
				}
			}
			if place := places[i]; place != 0 {
				l.blocks.at(uint64(place - 1)).bits |= e.bits
			} else {
				*l.blocks.at(uint64(length)) = e
				length++
				places[i] = length
			}
		}
	}
	l.cut(w.pool, uint64(length))
}
