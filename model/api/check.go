package api

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/setting"
	"github.com/sseprove/sseprove/model/suggest"
)

// check refuses settings that are each well formed and cannot work together.
func (m *mapping) check() error {
	return cmp.Or(m.checkRoutes(), m.checkCursor(), m.checkHeaders(), m.checkFields(), m.checkEvents(), m.checkStatuses())
}

// refuse blames whichever of the parts was set last in the file.
func (m *mapping) refuse(parts []any, format string, args ...any) error {
	var last setting.Setting
	for _, part := range parts {
		if s := m.given[part]; s.Line > last.Line {
			last = s
		}
	}
	return last.Wrap(fmt.Errorf(format, args...))
}

// pairs returns the first error that check finds in two different elements.
func pairs[T any](list []T, check func(a, b T) error) error {
	for i, a := range list {
		for _, b := range list[i+1:] {
			if err := check(a, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mapping) checkRoutes() error {
	shadows := func(a, b *route) bool {
		sample, _ := url.Parse(b.url("t1", nil))
		_, matches := a.match(b.method, sample)
		return matches && a.fixedText() >= b.fixedText()
	}
	return pairs([]**route{&m.submit, &m.stream, &m.snapshot, &m.append}, func(a, b **route) error {
		if *a != nil && *b != nil && (shadows(*a, *b) || shadows(*b, *a)) {
			return m.refuse([]any{a, b}, "two routes answer %s; they must differ in method, path or query", *b)
		}
		return nil
	})
}

func (m *mapping) checkCursor() error {
	switch {
	case m.cursorHeader == "" && m.cursorQuery == "":
		return m.refuse([]any{&m.cursorHeader, &m.cursorQuery}, "the cursor needs a header or a query parameter, or no stream can resume")
	case m.cursorQuery != "" && m.stream.query.Has(m.cursorQuery):
		return m.refuse([]any{&m.stream, &m.cursorQuery}, "the stream route holds the cursor's parameter %q; leave it out of the route", m.cursorQuery)
	case m.noIDs && strings.EqualFold(m.cursorHeader, lastEventID):
		return m.refuse([]any{&m.noIDs, &m.cursorHeader}, "%s repeats a frame's id, and with ids: none there is none; set cursor: {header: none, query: NAME}", lastEventID)
	case m.noIDs && m.eventFields.seq == "":
		return m.refuse([]any{&m.noIDs, &m.eventFields.seq}, "with neither ids nor fields.seq, no event says where to resume")
	}
	return nil
}

func (m *mapping) checkHeaders() error {
	return pairs([]*string{&m.tokenHeader, &m.keyHeader, &m.cursorHeader}, func(a, b *string) error {
		if *a != "" && strings.EqualFold(*a, *b) {
			return m.refuse([]any{a, b}, "the header %s already carries something else", *a)
		}
		return nil
	})
}

func (m *mapping) checkFields() error {
	event, submit, snapshot, item := &m.eventFields, &m.submitFields, &m.snapshotFields, &m.itemFields
	switch {
	case submit.ticket == "":
		return m.refuse([]any{&submit.ticket}, "the reply to a submit must name the ticket; set fields.submit.ticket")
	case snapshot.seq == "" && m.snapshot != nil:
		return m.refuse([]any{&snapshot.seq}, "a snapshot must say where to resume; set fields.snapshot.seq, or snapshot: none")
	case item.id == "" && m.snapshot != nil && m.HasEdits():
		return m.refuse([]any{&item.id}, "an edit after a snapshot finds its item by id; without edits, set fields.replaces: none")
	}
	objects := [][]*field{{&event.ticket, &event.seq, &event.status, &event.text, &event.replaces}, {&submit.ticket, &submit.seq, &submit.status}}
	if m.snapshot != nil {
		objects = append(objects, []*field{&snapshot.ticket, &snapshot.seq, &snapshot.status, &snapshot.items}, []*field{&item.id, &item.text})
	}
	for _, object := range objects {
		if err := pairs(object, m.checkApart); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapping) checkApart(a, b *field) error {
	object := b.set(a.set([]byte("{}"), "a"), "b")
	first, _ := a.text(object)
	second, _ := b.text(object)
	if *a != "" && *b != "" && (first != "a" || second != "b") {
		return m.refuse([]any{a, b}, "one object cannot hold two fields at %q and %q", *a, *b)
	}
	return nil
}

func (m *mapping) checkEvents() error {
	if m.expiredCode != 0 {
		if m.has(&m.expiredEvent) {
			return m.refuse([]any{&m.expiredCode, &m.expiredEvent}, "expiry is a status (expired) or an event (events.expired), not both")
		}
		m.expiredEvent = ""
		return nil
	}
	for _, other := range []*string{&m.statusEvent, &m.itemEvent, &m.ticketEvent} {
		if *other == m.expiredEvent {
			return m.refuse([]any{other, &m.expiredEvent}, "expiry needs an event name of its own, and %q is used twice", *other)
		}
	}
	return nil
}

func (m *mapping) checkStatuses() error {
	names := m.contract.Names()
	reached := uint32(1) << model.Initial
	for range names {
		for s := range names {
			if reached>>s&1 != 0 {
				reached |= m.contract.Moves(model.Status(s))
			}
		}
	}
	for s, status := range names {
		if reached>>s&1 == 0 {
			return m.refuse([]any{status}, "no ticket can reach %q from %q, the first status; is it spelled the same in each place?", status, names[0])
		}
	}
	switch verdict := m.done.standsFor; {
	case m.standsFor != "" && verdict == model.UnknownStatus:
		return m.refuse([]any{&m.standsFor}, "%w", suggest.Unknown("status", m.standsFor, names))
	case m.standsFor != "" && !m.contract.Terminal(verdict):
		return m.refuse([]any{&m.standsFor}, "%q is not a verdict: it has moves in the status table", m.standsFor)
	}
	return nil
}
