package packed

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/sim/check/internal/graph"
)

// ErrOutgrown says that a part has more values than its field can number. A new layout has room for them.
var ErrOutgrown = errors.New("a part of the state has outgrown its field")

// ErrTooWide says that no layout has room.
var ErrTooWide = errors.New("a state no longer fits in 256 bits")

// Layout says where each part's number is kept in a node.
type Layout struct {
	// Words is the size of a node: 1, 2 or 4.
	Words  int
	fields []field
}

type field struct {
	word, shift, width uint8
}

// maxWidth keeps every number within 32 bits, even one that is about to be refused.
const maxWidth = 30

// Layout gives each part room for the values that it has had, and shares out the spare bits.
// The first reserved bits stay free.
func (p *Parts) Layout(reserved int) (*Layout, error) {
	widths := make([]int, len(p.held))
	for part, size := range p.sizes() {
		if widths[part] = bits.Len(uint(size - 1)); size > 1 {
			widths[part]++
		}
	}
	// Starting near what small bounds need saves starting again.
	widths[storePart] = max(widths[storePart], 8)
	for page := range p.pages {
		for part, least := range map[int]int{
			pagePart(page): 10, linkPart(page, model.SubmitLink): 1, linkPart(page, model.StreamLink): 10, linkPart(page, model.SnapshotLink): 4,
		} {
			widths[part] = max(widths[part], least)
		}
	}
	for words := 1; words <= 4 && slices.Max(widths) <= maxWidth; words *= 2 {
		if layout := arrange(widths, words, reserved); layout != nil {
			return layout, nil
		}
	}
	return nil, ErrTooWide
}

// arrange returns nil if the fields do not fit.
func arrange(widths []int, words, reserved int) *Layout {
	l := &Layout{Words: words, fields: make([]field, len(widths))}
	used := make([]int, words)
	used[0] = reserved
	var parts []int
	for part, width := range widths {
		if width > 0 {
			parts = append(parts, part)
		}
	}
	slices.SortStableFunc(parts, func(a, b int) int { return widths[b] - widths[a] })
	for _, part := range parts {
		word := slices.Index(used, slices.Min(used))
		if used[word] += widths[part]; used[word] > 64 {
			return nil
		}
		l.fields[part] = field{word: uint8(word), width: uint8(widths[part])}
	}
	for range maxWidth {
		for _, part := range parts {
			if f := &l.fields[part]; used[f.word] < 64 && f.width < maxWidth {
				f.width++
				used[f.word]++
			}
		}
	}
	clear(used)
	used[0] = reserved
	for _, part := range parts {
		f := &l.fields[part]
		f.shift = uint8(used[f.word])
		used[f.word] += int(f.width)
	}
	return l
}

func (f field) ones() uint64 { return 1<<(f.width&63) - 1 }

func get[N graph.Node](node N, f field) uint32 {
	return uint32(node[int(f.word)&(len(node)-1)] >> (f.shift & 63) & f.ones())
}

// with returns a node with a field replaced by a number that fits.
func with[N graph.Node](node N, f field, id uint32) N {
	word := int(f.word) & (len(node) - 1)
	node[word] = node[word]&^(f.ones()<<(f.shift&63)) | uint64(id)<<(f.shift&63)
	return node
}
