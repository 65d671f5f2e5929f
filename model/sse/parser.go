// Package sse is the Server-Sent Events wire format as the WHATWG HTML standard defines it:
// a parser, an encoder, and the logic of EventSource. It has no I/O, clock or randomness.
package sse

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	// BOM may open a stream, once.
	BOM = "\ufeff"
	// DefaultType is the type of an event that names none.
	DefaultType = "message"
	// DefaultRetry is Chromium's reconnection delay until a stream sets one.
	DefaultRetry = 3 * time.Second
	// MaxFrame bounds, in bytes, a frame's data plus the line being read.
	MaxFrame = 16 << 20
)

// ErrTooLarge reports a frame past MaxFrame.
var ErrTooLarge = errors.New("an event or line is larger than 16 MiB")

// Event is a dispatched frame.
type Event struct {
	Type string
	Data string
	// LastID is the stream's last event id: the frame's own if HasID, else an earlier frame's.
	LastID string
	HasID  bool
}

// ItemKind says which fields of an Item are set.
type ItemKind uint8

// The kinds of item.
const (
	// EventItem is a whole frame with data.
	EventItem ItemKind = iota
	// CursorItem is a whole frame with an id and no data. It moves the last event id and dispatches nothing.
	CursorItem
	// CommentItem has its text in Data.
	CommentItem
	// RetryItem sets the reconnection delay.
	RetryItem
)

// Item is one thing read from a stream.
type Item struct {
	Kind ItemKind
	Event
	Retry time.Duration
}

// Parser reads one response body. Its items do not depend on how the bytes are chunked.
// The zero value reads a stream that resumes nothing.
type Parser struct {
	line     []byte // the start of a line whose end has not arrived
	data     []byte
	name     string
	id       string // becomes lastID when the frame ends
	lastID   string
	hasID    bool
	inFrame  bool
	afterCR  bool
	pastBOM  bool
	tooLarge bool
}

// NewParser returns a parser for a stream that resumes after lastID.
func NewParser(lastID string) *Parser {
	return &Parser{id: lastID, lastID: lastID}
}

// LastID is the id in force at the end of the last whole frame: the cursor to resume from.
func (p *Parser) LastID() string { return p.lastID }

// MidFrame reports whether a stream that ended now would cut a frame or a line.
func (p *Parser) MidFrame() bool { return p.inFrame || len(p.line) > 0 }

// AwaitsBlankLine reports whether an event's lines have come, and only the blank line that dispatches it has not.
func (p *Parser) AwaitsBlankLine() bool { return len(p.data) > 0 && len(p.line) == 0 }

// Feed appends to items all that chunk completes. It keeps no reference to chunk.
// After ErrTooLarge the parser reads nothing more.
func (p *Parser) Feed(items []Item, chunk []byte) ([]Item, error) {
	// The next LF is remembered, so that a stream with CR alone is not searched once a line.
	lf := -1
	for at := 0; at < len(chunk) && !p.tooLarge; {
		if p.afterCR {
			p.afterCR = false
			if chunk[at] == '\n' {
				at++
				continue
			}
		}
		if lf < at {
			lf = at + indexOrLen(chunk[at:], '\n')
		}
		end := at + indexOrLen(chunk[at:lf], '\r')
		line := chunk[at:end]
		if p.tooLarge = len(p.data)+len(p.line)+len(line) > MaxFrame; p.tooLarge {
			break
		}
		if end == len(chunk) {
			p.line = append(p.line, line...)
			break
		}
		if len(p.line) > 0 {
			line = append(p.line, line...)
			p.line = line[:0]
		}
		items = p.readLine(items, line)
		p.afterCR = chunk[end] == '\r'
		at = end + 1
	}
	if p.tooLarge {
		return items, ErrTooLarge
	}
	return items, nil
}

func (p *Parser) readLine(items []Item, line []byte) []Item {
	if !p.pastBOM {
		p.pastBOM = true
		line = bytes.TrimPrefix(line, []byte(BOM))
	}
	if len(line) == 0 {
		return p.endFrame(items)
	}
	colon := indexOrLen(line, ':')
	value := line[min(colon+1, len(line)):]
	if len(value) > 0 && value[0] == ' ' {
		value = value[1:]
	}
	switch string(line[:colon]) {
	case "":
		return append(items, Item{Kind: CommentItem, Event: Event{Data: decode(value)}})
	case "retry":
		if delay, ok := parseRetry(value); ok {
			return append(items, Item{Kind: RetryItem, Retry: delay})
		}
	case "data":
		p.data, p.inFrame = append(append(p.data, value...), '\n'), true
	case "event":
		p.name, p.inFrame = decode(value), true
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			p.id, p.hasID, p.inFrame = decode(value), true, true
		}
	}
	return items
}

func (p *Parser) endFrame(items []Item) []Item {
	p.lastID = p.id
	event := Event{LastID: p.id, HasID: p.hasID}
	switch {
	case len(p.data) > 0:
		event.Type, event.Data = p.name, decode(p.data[:len(p.data)-1])
		if event.Type == "" {
			event.Type = DefaultType
		}
		items = append(items, Item{Kind: EventItem, Event: event})
	case p.hasID:
		items = append(items, Item{Kind: CursorItem, Event: event})
	}
	p.data, p.name, p.hasID, p.inFrame = p.data[:0], "", false, false
	return items
}

// parseRetry reads milliseconds. The standard leaves an empty or huge value open; this follows Chromium.
func parseRetry(value []byte) (time.Duration, bool) {
	if len(value) == 0 {
		return DefaultRetry, true
	}
	millis, err := strconv.ParseUint(string(value), 10, 64)
	return time.Duration(min(millis, math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond, err == nil
}

// decode replaces bad UTF-8 as browsers do. No line end falls inside a character,
// so decoding field by field equals decoding the stream.
func decode(text []byte) string {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // replaces, and never fails
	}
	return string(text)
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}
