package sse

import (
	"slices"
	"testing"
	"time"
)

func expect(t *testing.T, got []Effect, want ...Effect) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

var (
	opened  = Effect{Kind: FireOpen, State: Open}
	stopped = Effect{Kind: FireErrorAndStop, State: Closed}
)

func TestSourceResumesFromTheLastWholeFrame(t *testing.T) {
	s := NewSource()
	expect(t, s.Respond(200, "Text/Event-Stream; charset=utf-8"), opened)
	expect(t, s.Receive([]byte("retry: 5\nid: 1\ndata: a\n\nid: 2\ndata: b\n")), Effect{Kind: FireMessage, State: Open, Event: message("a", "1", true).Event})
	for range 2 { // the second request fails before its response
		expect(t, s.End(), Effect{Kind: FireErrorAndRetry, State: Connecting, Delay: 5 * time.Millisecond})
		expect(t, s.End())
		expect(t, s.Respond(200, MediaType))
		if id, ok := s.Reconnect(); id != "1" || !ok {
			t.Fatalf("reconnects with %q, %v", id, ok)
		}
	}
	expect(t, s.Respond(200, MediaType), opened)
	expect(t, s.Receive([]byte("\ndata: c\n\n")), Effect{Kind: FireMessage, State: Open, Event: message("c", "1", false).Event})
}

func TestSourceStops(t *testing.T) {
	expect(t, NewSource().Respond(204, MediaType), stopped)
	expect(t, NewSource().Respond(200, "text/plain"), stopped)
	s := NewSource()
	s.Respond(200, MediaType)
	expect(t, s.Receive(make([]byte, MaxFrame+1)), stopped)
	expect(t, s.End())
}

func TestClosedSourceStaysClosed(t *testing.T) {
	s := NewSource()
	expect(t, s.End(), Effect{Kind: FireErrorAndRetry, State: Connecting, Delay: DefaultRetry})
	s.Close()
	expect(t, s.Respond(200, MediaType))
	expect(t, s.Receive([]byte("data: a\n\n")))
	if _, ok := s.Reconnect(); ok || s.State() != Closed {
		t.Fatalf("reconnects: %v, state %d", ok, s.State())
	}
}
