package graph

import (
	"context"
	"errors"
)

// Tracer finds shortest paths. It searches again and keeps the levels, so that a search
// that finds nothing wrong pays nothing for them.
//
// Of all the shortest paths it gives the one that takes the earliest edges.
type Tracer[N Node] struct {
	search *Search[N]
	edges  []Edge[N]
}

// NewTracer returns a tracer. Close gives its memory back.
func NewTracer[N Node](p Problem[N]) *Tracer[N] {
	t := &Tracer[N]{search: NewSearch(p)}
	t.search.keep = true
	return t
}

// Close ends the tracer.
func (t *Tracer[N]) Close() { t.search.Close() }

var errNoPath = errors.New("a second search did not find what the first one found")

// ToNode is a shortest path to a node that is wanted.
func (t *Tracer[N]) ToNode(ctx context.Context, wanted func(N) bool) ([]Edge[N], error) {
	path, _, err := t.trace(ctx, 0, func(e entry[N]) uint64 {
		if node, _ := split(t.search.Budgets, e.node); wanted(node) {
			return e.bits
		}
		return 0
	})
	return path, err
}

// ToEdge is a shortest path whose last edge is wanted. It is known to have at least length edges.
func (t *Tracer[N]) ToEdge(ctx context.Context, length int, wanted func(Edge[N]) bool) ([]Edge[N], error) {
	last := func(edge Edge[N], _ N) uint64 {
		if wanted(edge) {
			return ^uint64(0)
		}
		return 0
	}
	path, end, err := t.trace(ctx, length-1, func(e entry[N]) uint64 { return t.leading(e, last) })
	if err != nil {
		return nil, err
	}
	edge, _ := t.first(end, last)
	return append(path, edge), nil
}

// aim gives the lanes that are worth arriving in, by an edge, at a node with its counters.
type aim[N Node] func(edge Edge[N], to N) uint64

// trace finds the first level, from depth on, in which ends picks some states. It marks, level by
// level backward, the states that lead to those, and then walks forward along the marks.
func (t *Tracer[N]) trace(ctx context.Context, depth int, ends func(entry[N]) uint64) (path []Edge[N], at entry[N], err error) {
	s := t.search
	var marks table[N]
	defer marks.release(s.pool)
	marks.reserve(s.pool, 1)
	for ; ; depth++ {
		for s.Depth < depth && err == nil {
			err = s.Step(ctx)
		}
		if err == nil {
			err = t.mark(ctx, depth, &marks, ends)
		}
		if err != nil || marks.count > 0 {
			break
		}
		if depth == s.Depth && s.Done() {
			return nil, at, errNoPath
		}
	}
	// Each level has its own table, since an edge may also lead to a state that is no further on.
	levels := make([]table[N], depth+1)
	levels[depth] = marks
	marked := func(level int) aim[N] { return func(_ Edge[N], to N) uint64 { return levels[level].find(to).bits } }
	for level := depth - 1; level > 0 && err == nil; level-- {
		defer levels[level].release(s.pool)
		next := marked(level + 1)
		err = t.mark(ctx, level, &levels[level], func(e entry[N]) uint64 { return t.leading(e, next) })
	}
	at = entry[N]{s.Start, 1}
	for level := 1; level <= depth && err == nil; level++ {
		var edge Edge[N]
		edge, at = t.first(at, marked(level))
		path = append(path, edge)
	}
	return path, at, err
}

func (t *Tracer[N]) mark(ctx context.Context, level int, marks *table[N], pick func(entry[N]) uint64) error {
	s := t.search
	for _, l := range s.levels[level] {
		for i := 0; i < len(l.blocks) && s.halted(ctx) == nil; i++ {
			for _, e := range l.run(i) {
				if lanes := pick(e); lanes != 0 {
					marks.add(s.pool, e.node, lanes)
				}
			}
		}
	}
	return s.halted(ctx)
}

// move is an edge, and the states of an entry that it takes where they should go.
type move[N Node] struct {
	edge  Edge[N]
	lanes uint64
	to    entry[N]
}

func (t *Tracer[N]) moves(e entry[N], aim aim[N], yield func(move[N]) bool) {
	from, counters := split(t.search.Budgets, e.node)
	t.edges = t.search.Graph.Edges(from, t.edges[:0])
	for _, edge := range t.edges {
		c := &t.search.Budgets.costs[edge.Cost()]
		if lanes := c.payers(counters, e.bits); lanes != 0 {
			to := paid(c, edge.To, counters)
			if lanes &= aim(edge, to) >> c.stride; lanes != 0 && !yield(move[N]{edge, lanes, entry[N]{to, lanes << c.stride}}) {
				return
			}
		}
	}
}

// leading is those of an entry's states that have an edge to where they should go.
func (t *Tracer[N]) leading(e entry[N], aim aim[N]) (lanes uint64) {
	t.moves(e, aim, func(m move[N]) bool { lanes |= m.lanes; return lanes != e.bits })
	return lanes
}

// first takes one state along the earliest such edge.
func (t *Tracer[N]) first(e entry[N], aim aim[N]) (edge Edge[N], to entry[N]) {
	t.moves(e, aim, func(m move[N]) bool { edge, to = m.edge, m.to; return false })
	return edge, to
}
