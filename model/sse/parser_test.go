package sse

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func message(data, lastID string, hasID bool) Item {
	return Item{Event: Event{Type: DefaultType, Data: data, LastID: lastID, HasID: hasID}}
}

func plain(data string) Item { return message(data, "", false) }

var streams = []struct {
	name, bytes string
	want        []Item
	lastID      string
	cut         bool
}{
	{name: "line ends", bytes: "data:a\n\ndata:b\r\rdata:c\r\n\r\ndata:d\n\r", want: []Item{plain("a"), plain("b"), plain("c"), plain("d")}},
	{name: "CRLF is one line end", bytes: "data:a\r\ndata:b\r\n\n", want: []Item{plain("a\nb")}},
	{name: "one space is stripped", bytes: "data:  a: b \n\n", want: []Item{plain(" a: b ")}},
	{name: "empty data", bytes: "data\n\ndata\ndata:\n\n\n", want: []Item{plain(""), plain("\n")}},
	{name: "one BOM", bytes: BOM + "data:a\n\n" + BOM + "data:b\n\n", want: []Item{plain("a")}},
	{name: "two BOMs", bytes: BOM + BOM + "data:a\n\ndata:b\n\n", want: []Item{plain("b")}},
	{name: "unknown fields", bytes: "Data:a\ndata :b\n data:c\nx\n\n"},
	{name: "type lasts one frame", bytes: "event:x\ndata:a\n\nevent:y\n\ndata:b\n\n", want: []Item{{Event: Event{Type: "x", Data: "a"}}, plain("b")}},
	{name: "id lasts", bytes: "id:1\ndata:a\n\ndata:b\n\n", want: []Item{message("a", "1", true), message("b", "1", false)}, lastID: "1"},
	{name: "empty id", bytes: "id:1\ndata:a\n\nid\ndata:b\n\n", want: []Item{message("a", "1", true), message("b", "", true)}},
	{name: "NUL in id", bytes: "id:1\nid:2\x00\ndata:\x00\n\n", want: []Item{message("\x00", "1", true)}, lastID: "1"},
	{name: "id alone", bytes: "id:7\n\n", want: []Item{{Kind: CursorItem, Event: Event{LastID: "7", HasID: true}}}, lastID: "7"},
	{name: "cut frame", bytes: "id:1\ndata:a\n\nid:2\ndata:b\n", want: []Item{message("a", "1", true)}, lastID: "1", cut: true},
	{name: "comment inside a frame", bytes: "data:a\n: hi\n\n", want: []Item{{Kind: CommentItem, Event: Event{Data: "hi"}}, plain("a")}},
	{name: "retry", bytes: "retry:010\nretry:+1\nretry:1s\nretry:1_0\nretry:  1\nretry:99999999999999999999\nretry\n",
		want: []Item{{Kind: RetryItem, Retry: 10 * time.Millisecond}, {Kind: RetryItem, Retry: DefaultRetry}}},
	{name: "UTF-8", bytes: "data:é€😀\n\ndata:\xf0\x9f\x98\ndata:\xff\xc0\x80\xed\xa0\n\n", want: []Item{plain("é€😀"), plain("\ufffd\n" + strings.Repeat("\ufffd", 5))}},
}

func parse(stream []byte, chunkSize int) (*Parser, []Item, error) {
	var (
		parser Parser
		items  []Item
		err    error
	)
	for chunk := range slices.Chunk(stream, chunkSize) {
		items, err = parser.Feed(items, chunk)
	}
	return &parser, items, err
}

func TestParser(t *testing.T) {
	for _, s := range streams {
		for size := 1; size <= len(s.bytes); size++ {
			parser, got, err := parse([]byte(s.bytes), size)
			if err != nil || !slices.Equal(got, s.want) || parser.LastID() != s.lastID || parser.MidFrame() != s.cut {
				t.Fatalf("%s in chunks of %d: got %+v, id %q, cut %v, %v; want %+v", s.name, size, got, parser.LastID(), parser.MidFrame(), err, s.want)
			}
		}
	}
}

func TestSizeLimit(t *testing.T) {
	line := func(size int) string { return "data:" + strings.Repeat("x", size-len("data:")) + "\n" }
	for body, want := range map[string]error{
		line(MaxFrame):                      nil,
		line(MaxFrame + 1):                  ErrTooLarge,
		strings.Repeat(line(MaxFrame/4), 5): ErrTooLarge,
		strings.Repeat("x", MaxFrame+1<<16): ErrTooLarge,
	} {
		for _, size := range []int{1 << 16, 1 << 30} {
			_, items, err := parse([]byte("data:a\n\n"+body+"\n"), size)
			if !errors.Is(err, want) || items[0] != plain("a") || (len(items) == 2) != (want == nil) {
				t.Errorf("%d bytes in chunks of %d: got %d items and %v, want %v", len(body), size, len(items), err, want)
			}
		}
	}
}

func FuzzChunking(f *testing.F) {
	for _, s := range streams {
		f.Add([]byte(s.bytes), []byte{1, 0, 3, 2})
	}
	f.Fuzz(func(t *testing.T, stream, sizes []byte) {
		whole, want, _ := parse(stream, len(stream)+1)
		var parser Parser
		var got []Item
		for _, size := range sizes {
			chunk := bytes.Clone(stream[:min(int(size%8), len(stream))])
			got, _ = parser.Feed(got, chunk)
			stream = stream[len(chunk):]
			clear(chunk)
		}
		got, _ = parser.Feed(got, stream)
		if !slices.Equal(got, want) || parser.LastID() != whole.LastID() || parser.MidFrame() != whole.MidFrame() {
			t.Fatalf("in chunks %+v, whole %+v", got, want)
		}
	})
}

func BenchmarkParser(b *testing.B) {
	for name, newline := range map[string]Newline{"LF": LF, "CR": CR} {
		b.Run(name, func(b *testing.B) {
			frame := Frame{ID: "1234", Type: "item", Data: `{"ticket":"t1","seq":1234,"text":"some text of a usual length"}`}
			stream := bytes.Repeat(Encoder{Newline: newline}.AppendFrame(nil, frame), 1000)
			b.SetBytes(int64(len(stream)))
			var items []Item
			for b.Loop() {
				items, _ = new(Parser).Feed(items[:0], stream)
			}
		})
	}
}
