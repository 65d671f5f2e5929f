package api

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/sse"
)

// hugePadding takes a line past 64 KiB, where many line readers give up, and leaves its JSON the same.
var hugePadding = strings.Repeat(" ", 64<<10)

// largestRead is that of a TLS record, so that a reader has to keep a huge line across reads.
const largestRead = 16 << 10

// Reads is the part's body in a spelling, split into what each read brings. Coalesced is up to the caller.
func (p *Part) Reads(spelling model.Spelling) [][]byte {
	body := p.spell(spelling)
	size := max(len(body), 1)
	switch spelling {
	case model.Bytewise, model.CRLFBytewise:
		size = 1
	case model.Huge:
		size = largestRead
	}
	return slices.Collect(slices.Chunk(body, size))
}

// Cut is the part's body up to a point in its last frame, which must carry an event.
// Without an id line, AfterID is after the frame's first line.
func (p *Part) Cut(spelling model.Spelling, point model.CutPoint) []byte {
	body, before := p.spell(spelling), *p
	before.Frames = p.Frames[:len(p.Frames)-1]
	start, newline := len(before.spell(spelling)), 1
	if bytes.HasSuffix(body, []byte("\r\n")) {
		newline = 2
	}
	switch point {
	case model.AfterID:
		return body[:start+bytes.IndexAny(body[start:], "\r\n")+newline]
	case model.WithinData:
		return body[:len(body)-2*newline-1]
	}
	return body[:len(body)-newline]
}

func (p *Part) spell(spelling model.Spelling) []byte {
	var out []byte
	var encoder sse.Encoder
	part := *p
	switch spelling {
	case model.CRLF, model.CRLFBytewise:
		encoder.Newline = sse.CRLF
	case model.CR:
		encoder.Newline = sse.CR
	case model.Multiline:
		encoder.FoldJSON = true
	case model.BOM:
		if p.opensStream() {
			// In front of the retry line, a mark that was not stripped would spoil no event.
			out, part.Head = []byte(sse.BOM), nil
		}
	case model.Huge:
		part.Frames = slices.Clone(p.Frames)
		for i, frame := range p.Frames {
			if checkObject([]byte(frame.Data)) == nil {
				part.Frames[i].Data = strings.Replace(frame.Data, "{", "{"+hugePadding, 1)
			}
		}
	}
	return part.AppendBody(out, encoder)
}
