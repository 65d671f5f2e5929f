package graph

import "math/bits"

// table is a map from nodes to sets of bits, with open addressing.
type table[N Node] struct {
	blocks blocks[N]
	count  uint64
	// salt must differ from that of a table whose slots are added in their order, or they pile up.
	salt uint64
}

func (t *table[N]) size() uint64 { return uint64(len(t.blocks)) * blockSize }

// home is where the search for a node starts. It rises with the hash, so growing writes in order.
func home[N Node](node N, salt, size uint64) uint64 {
	i, _ := bits.Mul64(hash(node, salt), size)
	return i
}

// probe finds a node's slot, or the free one that it would get, from its home on.
func (t *table[N]) probe(node N, i uint64) *entry[N] {
	for {
		if slot := t.blocks.at(i); slot.node == node || slot.bits == 0 {
			return slot
		}
		if i++; i == t.size() {
			i = 0
		}
	}
}

// find is probe for a table that has had room reserved.
func (t *table[N]) find(node N) *entry[N] { return t.probe(node, home(node, t.salt, t.size())) }

// reserve makes room for more nodes.
func (t *table[N]) reserve(p *pool[N], more int) {
	needed := (t.count+uint64(more))*4/3 + 1
	if needed <= t.size() {
		return
	}
	old := t.blocks
	t.blocks = make(blocks[N], max(needed, t.size()*7/4)/blockSize+1)
	for i := range t.blocks {
		t.blocks[i] = p.get()
		clear(t.blocks[i][:])
	}
	size := t.size()
	for _, b := range old {
		for i := range b {
			if e := &b[i]; e.bits != 0 {
				*t.probe(e.node, home(e.node, t.salt, size)) = *e
			}
		}
	}
	p.put(old...)
}

// add puts bits, which are not empty, into a node's set.
func (t *table[N]) add(p *pool[N], node N, bits uint64) {
	t.reserve(p, 1)
	slot := t.find(node)
	if slot.bits == 0 {
		t.count++
	}
	slot.node, slot.bits = node, slot.bits|bits
}

// each yields the slots that are in use.
func (t *table[N]) each(yield func(*entry[N]) bool) {
	for _, b := range t.blocks {
		for i := range b {
			if b[i].bits != 0 && !yield(&b[i]) {
				return
			}
		}
	}
}

func (t *table[N]) release(p *pool[N]) {
	p.put(t.blocks...)
	*t = table[N]{}
}
