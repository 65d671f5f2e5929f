package packed

import (
	"sync/atomic"
	"unsafe"
)

// memo maps pairs of numbers to values that never change. Reading takes no lock; one goroutine at a time may add.
type memo[V any] struct {
	table atomic.Pointer[memoTable[V]]
}

type memoTable[V any] struct {
	slots []memoSlot[V]
	count int
}

type memoSlot[V any] struct {
	// key is 0 while the slot is free, and is stored after the value.
	key   atomic.Uint64
	value V
}

func keyOf(a, b uint32) uint64 { return (uint64(b)<<32 | uint64(a)) + 1 }

// home uses the golden ratio, which spreads numbers that count up with hardly a collision.
func (t *memoTable[V]) home(key uint64) uint64 {
	return (key&0xFFFFFFFF*0x9E3779B97F4A7C15 + key>>32*0xD6E8FEB86659FD93) >> 32 * uint64(len(t.slots)) >> 32
}

// get returns nil for a key that has not been added.
func (m *memo[V]) get(key uint64) *V {
	t := m.table.Load()
	if t == nil {
		return nil
	}
	for i := t.home(key); ; i = (i + 1) & uint64(len(t.slots)-1) {
		switch slot := &t.slots[i]; slot.key.Load() {
		case key:
			return &slot.value
		case 0:
			return nil
		}
	}
}

func (m *memo[V]) add(key uint64, value *V, charge func(bytes uintptr)) *V {
	t := m.table.Load()
	if t == nil {
		t = &memoTable[V]{}
	}
	if 2*t.count >= len(t.slots) {
		// Readers may still be in the old table, and hold its values, so it stays charged.
		old := t.slots
		t = &memoTable[V]{slots: make([]memoSlot[V], max(2*len(old), 16))}
		charge(uintptr(len(t.slots)) * unsafe.Sizeof(t.slots[0]))
		for i := range old {
			if key := old[i].key.Load(); key != 0 {
				t.put(key, &old[i].value)
			}
		}
		m.table.Store(t)
	}
	return t.put(key, value)
}

func (t *memoTable[V]) put(key uint64, value *V) *V {
	i := t.home(key)
	for t.slots[i].key.Load() != 0 {
		i = (i + 1) & uint64(len(t.slots)-1)
	}
	t.slots[i].value = *value
	t.slots[i].key.Store(key)
	t.count++
	return &t.slots[i].value
}
