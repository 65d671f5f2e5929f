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

// NewBudgets lays out budgets of the given sizes.
func NewBudgets(sizes []uint8) *Budgets {
	b := &Budgets{lanes: 1}
	b.costs[Free] = cost{able: ^uint64(0), limit: 1}
	inLanes := fillLanes(sizes, 64)
	for i, size := range sizes {
		c, values := &b.costs[i+1], int(size)+1
		if inLanes>>i&1 == 0 {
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

// fillLanes picks the set of budgets that uses the most lanes, and of equals the earliest.
func fillLanes(sizes []uint8, room int) (best uint64) {
	// sets has, for each number of lanes, the first set found that uses just so many.
	sets, most := map[int]uint64{1: 0}, 1
	for i, size := range sizes {
		values := int(size) + 1
		for lanes := room / values; lanes >= 1; lanes-- {
			set, reached := sets[lanes]
			if _, known := sets[lanes*values]; reached && !known {
				sets[lanes*values], most = set|1<<i, max(most, lanes*values)
			}
		}
	}
	return sets[most]
}

// payers is those of a word's states that can pay, given the counters of their node.
func (c *cost) payers(counters, lanes uint64) uint64 {
	if counters&c.counter == c.limit {
		return 0
	}
	return lanes & c.able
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
