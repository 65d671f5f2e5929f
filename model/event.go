package model

import (
	"strconv"
	"unique"
)

// Ticket names one review. Tickets count from 1; 0 is none.
type Ticket int32

func (t Ticket) String() string { return "t" + strconv.Itoa(int(t)) }

// ParseTicket reads a ticket's name. It returns 0 for anything that String does not produce.
func ParseTicket(name string) Ticket {
	if len(name) < 2 {
		return 0
	}
	n, err := strconv.ParseInt(name[1:], 10, 32)
	if err != nil || n < 1 || Ticket(n).String() != name {
		return 0
	}
	return Ticket(n)
}

// User names an account. 0 is a request without valid credentials.
type User uint8

// Seq is a place in a ticket's history: 0 at creation, then one more for each event.
type Seq int32

// Text is an interned string, so that states holding one stay small and compare in one step.
// The zero value is the empty string.
type Text struct{ handle unique.Handle[string] }

// NewText interns s.
func NewText(s string) Text {
	if s == "" {
		return Text{}
	}
	return Text{unique.Make(s)}
}

func (t Text) String() string {
	if t == (Text{}) {
		return ""
	}
	return t.handle.Value()
}

// EventKind says what an event changes.
type EventKind uint8

// The kinds of event. The zero value is no event.
const (
	StatusEvent EventKind = iota + 1
	ItemEvent
	EditEvent
)

// Event is one change to a ticket.
type Event struct {
	Text   Text
	Ticket Ticket
	Seq    Seq
	// Replaces is the seq that appended the item which an edit overwrites.
	Replaces Seq
	Kind     EventKind
	Status   Status
}

// Snapshot is a ticket's state after its first Seq events.
type Snapshot struct {
	Ticket Ticket
	Seq    Seq
	Items  Items
	Status Status
}

// Apply moves the snapshot past an event, whether or not the event may follow it.
func (s *Snapshot) Apply(lists *Lists, e *Event) {
	switch e.Kind {
	case StatusEvent:
		s.Status = e.Status
	case ItemEvent:
		s.Items = lists.Add(s.Items, e.Seq, e.Text)
	case EditEvent:
		s.Items = lists.Replace(s.Items, e.Replaces, e.Text)
	}
	s.Seq = e.Seq
}

// Env is what the step functions of one world share.
type Env struct {
	*Contract
	Lists Lists
}

// NewEnv returns an environment with no lists in it yet.
func NewEnv(contract *Contract) *Env {
	env := &Env{Contract: contract}
	env.Lists.Reset()
	return env
}
