package sse

import (
	"cmp"
	"mime"
	"strings"
	"time"
)

// MediaType is the content type of a stream.
const MediaType = "text/event-stream"

// IsStream reports whether a browser takes a Content-Type header for an event stream's.
// Chromium ignores malformed parameters, and, unlike the standard, refuses another charset.
func IsStream(contentType string) bool {
	essence, parameters, _ := mime.ParseMediaType(contentType)
	return essence == MediaType && strings.EqualFold(cmp.Or(parameters["charset"], "utf-8"), "utf-8")
}

// ReadyState has the values of EventSource.readyState.
type ReadyState uint8

// The ready states.
const (
	Connecting ReadyState = iota
	Open
	Closed
)

// EffectKind says what a Source asks of its host.
type EffectKind uint8

// The kinds of effect.
const (
	// FireOpen fires "open".
	FireOpen EffectKind = iota
	// FireMessage fires Event.
	FireMessage
	// FireErrorAndRetry fires "error". After Delay, the host calls Reconnect.
	FireErrorAndRetry
	// FireErrorAndStop fires "error" and aborts the request. Nothing follows.
	FireErrorAndStop
)

// Effect is one event to fire at the page. A handler may call close(),
// and then the host must drop the effects that it has not fired yet.
type Effect struct {
	Kind EffectKind
	// State is the readyState that the handlers see.
	State ReadyState
	Event Event
	Delay time.Duration
}

// Source is the logic of one EventSource. Its host makes the requests, runs the timer and fires
// the events. Input that does not fit the state, such as bytes after Close, has no effect.
type Source struct {
	state   ReadyState
	waiting bool // for the reconnection delay, with no request in flight
	retry   time.Duration
	parser  Parser
	items   []Item
}

// NewSource returns a source whose first request, with no Last-Event-ID, the host now makes.
func NewSource() *Source { return &Source{retry: DefaultRetry} }

// State is the current readyState.
func (s *Source) State() ReadyState { return s.state }

// Respond takes the response's head, after any redirects.
func (s *Source) Respond(status int, contentType string) []Effect {
	if s.state != Connecting || s.waiting {
		return nil
	}
	if status != 200 || !IsStream(contentType) {
		return []Effect{s.stop()}
	}
	s.state = Open
	// The standard starts each stream with an empty id buffer; browsers carry the id over.
	s.parser = *NewParser(s.parser.LastID())
	return []Effect{{Kind: FireOpen, State: Open}}
}

// Receive takes bytes of the body. A frame past MaxFrame stops the source.
func (s *Source) Receive(chunk []byte) []Effect {
	if s.state != Open {
		return nil
	}
	var err error
	s.items, err = s.parser.Feed(s.items[:0], chunk)
	var effects []Effect
	for _, item := range s.items {
		switch item.Kind {
		case EventItem:
			effects = append(effects, Effect{Kind: FireMessage, State: Open, Event: item.Event})
		case RetryItem:
			s.retry = item.Retry
		}
	}
	if err != nil {
		effects = append(effects, s.stop())
	}
	return effects
}

// End takes the end of the body or a network error, before or after the response's head.
// EventSource treats them alike, and drops a frame that they cut, id and all.
func (s *Source) End() []Effect {
	if s.state == Closed || s.waiting {
		return nil
	}
	s.state, s.waiting = Connecting, true
	return []Effect{{Kind: FireErrorAndRetry, State: Connecting, Delay: s.retry}}
}

// Reconnect takes the end of the delay. If ok, the host makes a new request,
// with a Last-Event-ID header unless lastID is empty.
func (s *Source) Reconnect() (lastID string, ok bool) {
	if !s.waiting {
		return "", false
	}
	s.waiting = false
	return s.parser.LastID(), true
}

// Close is the page's call of close(). The host aborts any request; no event fires.
func (s *Source) Close() { s.state, s.waiting = Closed, false }

func (s *Source) stop() Effect {
	s.Close()
	return Effect{Kind: FireErrorAndStop, State: Closed}
}
