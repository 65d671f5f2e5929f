package history

import (
	"slices"

	"github.com/sseprove/sseprove/model"
)

// state is the sequential model of one ticket. It is never changed once porcupine has it.
type state struct {
	ticket model.Snapshot
	// key is that of the last submit that returned, and keyMade the ticket that it returned.
	key       model.Text
	keyMade   model.Ticket
	submitted bool
	// shownAt is when a page first showed the ticket.
	shownAt int64
	// lost and views count the lost reads, and each mount's views, that have been placed.
	lost  int32
	views [MaxMounts]int32
}

var initial = state{shownAt: Never}

// maxSteps bounds a search by work, not time, so that the verdict is the same on any machine.
const maxSteps = 2_000_000_000

// maxStates bounds its memory.
const maxStates = 4_000_000

type spec struct {
	env           *model.Env
	steps, states int
	// room holds the states of a short history, so that they are not allocated one by one.
	room [256]state
}

func (m *spec) reset()          { m.steps, m.states = 0, 0 }
func (m *spec) exhausted() bool { return m.steps > maxSteps || m.states > maxStates }

func (m *spec) copyOf(s *state) *state {
	if m.states++; m.states > len(m.room) {
		return new(*s)
	}
	m.room[m.states-1] = *s
	return &m.room[m.states-1]
}

// step reports whether op can happen in state s, and returns the state after it.
func (m *spec) step(s *state, op *Op) (bool, *state) {
	if m.steps++; m.exhausted() {
		return false, nil
	}
	switch {
	case op.Kind == View:
		return m.view(s, op)
	case op.Kind == Append:
		return m.append(s, op)
	case op.Kind == Submit && op.Call > s.shownAt:
		// A view's own call is at mount, so it is the time of its render that a submit must not follow.
		return false, nil
	case op.Return == Never:
		// Lost reads can go anywhere. Placing them in order keeps the search from trying every subset.
		if op.number != s.lost {
			return false, nil
		}
		s = m.copyOf(s)
		s.lost++
		s.submitted = s.submitted || op.Kind == Submit
		return true, s
	case op.Kind == Submit:
		if op.Key == s.key && op.Key != (model.Text{}) && !m.env.NoKeys {
			return op.View.Ticket == s.keyMade, s
		}
		s = m.copyOf(s)
		s.submitted, s.key, s.keyMade = true, op.Key, op.View.Ticket
		return true, s
	}
	return s.submitted && op.View.Seq == s.ticket.Seq && op.View.Shows(&m.env.Lists, &s.ticket), s
}

func (m *spec) view(s *state, op *Op) (bool, *state) {
	view := &op.View
	if op.number != s.views[op.Mount] || !s.submitted {
		return false, nil
	}
	// A cursor may count a second verdict that the page refused.
	atCursor := view.Seq == s.ticket.Seq || view.Seq == s.ticket.Seq+1 && m.env.Terminal(s.ticket.Status)
	if view.Has&model.HasCursor != 0 && !atCursor || !view.Shows(&m.env.Lists, &s.ticket) {
		return false, nil
	}
	s = m.copyOf(s)
	s.views[op.Mount]++
	s.shownAt = min(s.shownAt, op.Return)
	return true, s
}

func (m *spec) append(s *state, op *Op) (bool, *state) {
	e, answered := op.Event, op.Return != Never
	allowed := m.env.Allows(s.ticket.Status, &e)
	if allowed && e.Kind == model.EditEvent && (op.Refused || !answered) {
		allowed = slices.ContainsFunc(m.env.Lists.Expand(nil, s.ticket.Items), func(item model.Item) bool { return item.ID == e.Replaces })
	}
	switch {
	case !s.submitted:
		return false, nil
	case !allowed:
		return op.Refused || !answered, s
	case answered && (op.Refused || e.Seq != s.ticket.Seq+1):
		return false, nil
	}
	s = m.copyOf(s)
	e.Seq = s.ticket.Seq + 1
	s.ticket.Apply(&m.env.Lists, &e)
	return true, s
}
