package graph

import "math/bits"

// Budgets say where a state keeps what it has spent. As many budgets as fit are the digits of a
// lane, which is a bit's place in a word. The others are counters in the node's low bits.
type Budgets struct {
	// Bits is how many bits the counters take.
	Bits  int
	lanes int
	costs [256]cost
}

// cost is what an edge does to a word of states.
type cost struct {
	// able has the lanes that can pay, and each then moves up by stride.
	able   uint64
	stride uint8
	// Nobody can pay if the counter is at its limit. Paying adds unit to it.
	counter, limit, unit uint64
}

// NewBudgets lays out budgets of the given sizes. order lists them all, and those that come
// first get the lanes. It affects only speed.
func NewBudgets[I ~uint8](sizes []uint8, order []I) *Budgets {
	b := &Budgets{lanes: 1}
	b.costs[Free] = cost{able: ^uint64(0), limit: 1}
	for _, i := range order {
		size := sizes[i]
		c, values := &b.costs[i+1], int(size)+1
		if b.lanes*values > 64 {
			width := bits.Len8(size)
			*c = cost{able: ^uint64(0), counter: (1<<width - 1) << b.Bits, limit: uint64(size) << b.Bits, unit: 1 << b.Bits}
			b.Bits += width
			continue
		}
		c.stride, c.limit = uint8(b.lanes), 1
		for lane := range 64 {
			if lane/b.lanes%values < int(size) {
				c.able |= 1 << lane
			}
		}
		b.lanes *= values
	}
	return b
}

// payers is those of a word's states that can pay, given the counters of their node.
func (c *cost) payers(counters, lanes uint64) uint64 {
	return lanes & c.able & -nonzero(counters&c.counter^c.limit)
}

// split takes the counters out of a node.
func split[N Node](b *Budgets, node N) (bare N, counters uint64) {
	counters = node[0] & (1<<(b.Bits&63) - 1)
	node[0] ^= counters
	return node, counters
}

// paid is where an edge leads, with the counters put back.
func paid[N Node](c *cost, to N, counters uint64) N {
	to[0] |= counters + c.unit
	return to
}
