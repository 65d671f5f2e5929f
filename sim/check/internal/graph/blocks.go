package graph

import (
	"sync"
	"unsafe"
)

// entry is a node and a set of its states. An empty set marks a free slot.
type entry[N Node] struct {
	node N
	bits uint64
}

const blockSize = 1024

type block[N Node] [blockSize]entry[N]

// pool hands out the blocks that every table and list is made of. Growing then leaves
// no garbage, so what is charged is what the process holds.
type pool[N Node] struct {
	memory *Memory
	mu     sync.Mutex
	free   []*block[N]
	slab   []block[N]
	made   int
}

func (p *pool[N]) get() *block[N] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		b := p.free[last]
		p.free = p.free[:last]
		return b
	}
	if len(p.slab) == 0 {
		p.slab = make([]block[N], min(max(p.made/4, 1), 1024))
	}
	b := &p.slab[0]
	p.slab = p.slab[1:]
	p.made++
	p.memory.Add(int64(unsafe.Sizeof(*b)))
	return b
}

// has reports whether so many blocks can be had within the limit. If not, it charges for them
// all the same, which halts the search.
func (p *pool[N]) has(count int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	missing := count - len(p.free)
	bytes := int64(missing) * int64(unsafe.Sizeof(block[N]{}))
	if missing <= 0 || p.memory.Used()+bytes <= p.memory.Limit {
		return true
	}
	p.made += missing
	p.memory.Add(bytes)
	return false
}

func (p *pool[N]) put(blocks ...*block[N]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, blocks...)
}

// close gives back the charge for every block.
func (p *pool[N]) close() {
	p.memory.Add(-int64(p.made) * int64(unsafe.Sizeof(block[N]{})))
	p.free, p.slab, p.made = nil, nil, 0
}

type blocks[N Node] []*block[N]

func (b blocks[N]) at(i uint64) *entry[N] { return &b[i/blockSize][i%blockSize] }

// list is entries in the order of their arrival.
type list[N Node] struct {
	blocks blocks[N]
	length uint64
}

func (l *list[N]) add(p *pool[N], e entry[N]) {
	if l.length%blockSize == 0 {
		l.blocks = append(l.blocks, p.get())
	}
	*l.blocks.at(l.length) = e
	l.length++
}

// run is the entries of one block.
func (l *list[N]) run(block int) []entry[N] {
	return l.blocks[block][:min(blockSize, l.length-uint64(block)*blockSize)]
}

// cut keeps the first length entries.
func (l *list[N]) cut(p *pool[N], length uint64) {
	kept := (length + blockSize - 1) / blockSize
	p.put(l.blocks[kept:]...)
	l.blocks, l.length = l.blocks[:kept], length
}
