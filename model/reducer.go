package model

// State is what a reducer holds: its view, and one number of its own.
type State struct {
	View
	// Private is the highest seq seen in a gap for the reference, and names the whole state of
	// a user's reducer.
	Private int32
}

// Reducer is the part of a client that decides what to show. An error that is a Thrown breaks
// no-throw; any other means that the reducer could not be run. Both leave the state as it was.
type Reducer interface {
	Init(s *State, ticket Ticket) error
	OnEvent(s *State, e *Event) error
	OnSnapshot(s *State, snapshot *Snapshot) error
	OnDisconnect(s *State) error
}

// Thrown is an error that a user's reducer raised.
type Thrown string

func (t Thrown) Error() string { return string(t) }

// ReferenceReducer holds the rules of the reference client.
type ReferenceReducer struct{ *Env }

// Init shows a new ticket.
func (r *ReferenceReducer) Init(s *State, ticket Ticket) error {
	*s = State{}
	s.Ticket, s.Has = ticket, AllFields
	return nil
}

// OnEvent applies the ticket's next event, and no other.
func (r *ReferenceReducer) OnEvent(s *State, e *Event) error {
	switch {
	case e.Ticket != s.Ticket || e.Status == UnknownStatus: // another ticket's, or malformed
	case e.Seq <= s.Seq: // a duplicate
	case e.Seq > s.Seq+1: // a gap
		s.Private, s.Syncing = max(s.Private, int32(e.Seq)), true
	case !r.Allows(s.Status, e):
		s.Conflict = true
	default:
		s.Apply(&r.Lists, e)
		s.clearSyncingIfCaughtUp()
	}
	return nil
}

// OnSnapshot takes a snapshot unless it is older than what is shown.
func (r *ReferenceReducer) OnSnapshot(s *State, snapshot *Snapshot) error {
	if snapshot.Seq >= s.Seq {
		s.Snapshot = *snapshot
		s.clearSyncingIfCaughtUp()
	}
	return nil
}

// OnDisconnect changes nothing: a lost connection says nothing about the ticket.
func (r *ReferenceReducer) OnDisconnect(*State) error { return nil }

func (s *State) clearSyncingIfCaughtUp() {
	if int32(s.Seq) >= s.Private {
		s.Private, s.Syncing = 0, false
	}
}
