package model

import "slices"

// Server is the service, as steps that never block. A crash may fall between any two.
type Server interface {
	// Submit creates a ticket, or finds the one that this user and key made.
	Submit(user User, key Text) Reply
	// Snapshot returns a ticket's current state.
	Snapshot(user User, ticket Ticket) Reply

	// Prepare checks a change to e.Ticket and gives it the next seq.
	// Commit then stores it; another writer may come between the two.
	Prepare(user User, e *Event) Code
	Commit(e *Event) Code

	// Open starts a stream, if it returns OK.
	Open(request *Request, stream *Stream) Code
	// Ready reports whether Push has work to do on a stream.
	Ready(stream *Stream) bool
	// Push fills in the stream's next frame, if there is one, and reports whether the stream has ended.
	Push(stream *Stream, frame *Frame) (ended bool)
	// Heartbeat reports whether a stream that has idled for HeartbeatInterval gets a comment.
	Heartbeat(stream *Stream) bool

	// Expire removes a ticket's events up to seq.
	Expire(ticket Ticket, seq Seq)
	// Crash loses everything that is not stored. The caller drops the streams.
	Crash()
}

// Stream is what the server remembers about one open stream.
type Stream struct {
	Ticket Ticket
	Cursor Seq
	// Scratch belongs to faults.
	Scratch Seq
}

// Record is what the server holds about one ticket.
type Record struct {
	State Snapshot
	// Events has the event with seq n at n-1. The first Expired of them may no longer be read.
	Events  []Event
	Expired Seq
	Key     Text
	Owner   User
	// Scratch belongs to faults.
	Scratch struct {
		Event Event
		State Snapshot
	}
}

// Store is the whole state of a server, apart from its streams.
type Store struct {
	// Records has ticket n at n-1.
	Records []Record
}

// Reset empties the store and keeps its room.
func (s *Store) Reset() { s.Records = s.Records[:0] }

// Record returns what is held about a ticket that exists.
func (s *Store) Record(ticket Ticket) *Record { return &s.Records[ticket-1] }

// ReferenceServer is the server that keeps the contract.
type ReferenceServer struct {
	*Env
	*Store
}

// Submit implements Server.
func (s *ReferenceServer) Submit(user User, key Text) Reply {
	if user == 0 {
		return Reply{Code: Unauthorized}
	}
	if key != (Text{}) && !s.NoKeys {
		for i := range s.Records {
			if record := &s.Records[i]; record.Owner == user && record.Key == key {
				return Reply{Code: Accepted, Snapshot: Snapshot{Ticket: Ticket(i + 1)}}
			}
		}
	}
	ticket := Ticket(len(s.Records) + 1)
	s.Records = slices.Grow(s.Records, 1)[:ticket]
	record := s.Record(ticket)
	*record = Record{State: Snapshot{Ticket: ticket}, Events: record.Events[:0], Key: key, Owner: user}
	return Reply{Code: Accepted, Snapshot: record.State}
}

// authorize gives a stranger the same answer as it gives for a ticket that does not exist.
func (s *ReferenceServer) authorize(user User, ticket Ticket) Code {
	switch {
	case user == 0:
		return Unauthorized
	case ticket < 1 || int(ticket) > len(s.Records) || s.Record(ticket).Owner != user:
		return NotFound
	}
	return OK
}

// Snapshot implements Server.
func (s *ReferenceServer) Snapshot(user User, ticket Ticket) Reply {
	if code := s.authorize(user, ticket); code != OK {
		return Reply{Code: code}
	}
	return Reply{Code: OK, Snapshot: s.Record(ticket).State}
}

// Prepare implements Server.
func (s *ReferenceServer) Prepare(user User, e *Event) Code {
	if code := s.authorize(user, e.Ticket); code != OK {
		return code
	}
	return s.number(e)
}

func (s *ReferenceServer) number(e *Event) Code {
	record := s.Record(e.Ticket)
	if !s.Allows(record.State.Status, e) || e.Kind == EditEvent && !record.AppendedItem(e.Replaces) {
		return NotAllowed
	}
	e.Seq = record.State.Seq + 1
	return OK
}

// AppendedItem reports whether the event at seq appended an item, which an edit may replace.
func (r *Record) AppendedItem(seq Seq) bool {
	return seq >= 1 && int(seq) <= len(r.Events) && r.Events[seq-1].Kind == ItemEvent
}

// Commit implements Server. The state and its event are stored in one step.
func (s *ReferenceServer) Commit(e *Event) Code {
	record := s.Record(e.Ticket)
	if taken := e.Seq <= record.State.Seq; taken {
		if code := s.number(e); code != OK {
			return code
		}
	}
	record.Events = append(record.Events, *e)
	record.State.Apply(&s.Lists, e)
	return OK
}

// Open implements Server.
func (s *ReferenceServer) Open(request *Request, stream *Stream) Code {
	if code := s.authorize(request.User, request.Ticket); code != OK {
		return code
	}
	state := &s.Record(request.Ticket).State
	switch {
	case request.Cursor < 0:
		return BadRequest
	case request.Cursor == state.Seq && s.Terminal(state.Status):
		return NoContent
	}
	*stream = Stream{Ticket: request.Ticket, Cursor: request.Cursor}
	return OK
}

// Ready implements Server.
func (s *ReferenceServer) Ready(stream *Stream) bool {
	return stream.Cursor != s.Record(stream.Ticket).State.Seq
}

// Push implements Server. Replayed and live events both come from the log, so none falls between them.
func (s *ReferenceServer) Push(stream *Stream, frame *Frame) bool {
	record := s.Record(stream.Ticket)
	if stream.Cursor < record.Expired || stream.Cursor > record.State.Seq {
		frame.Kind = ExpiredFrame
		return true
	}
	frame.Kind, frame.Event = EventFrame, record.Events[stream.Cursor]
	stream.Cursor++
	return stream.Cursor == record.State.Seq && s.Terminal(record.State.Status)
}

// Heartbeat implements Server.
func (s *ReferenceServer) Heartbeat(*Stream) bool { return true }

// Expire implements Server.
func (s *ReferenceServer) Expire(ticket Ticket, seq Seq) {
	record := s.Record(ticket)
	record.Expired = max(record.Expired, min(seq, record.State.Seq))
}

// Crash implements Server. The reference keeps nothing in memory.
func (s *ReferenceServer) Crash() {}

// Answer handles any request of a page. If the reply opens a stream, its code is OK and stream is set.
func Answer(server Server, request *Request, stream *Stream) Reply {
	switch request.Kind {
	case SnapshotRequest:
		return server.Snapshot(request.User, request.Ticket)
	case StreamRequest:
		return Reply{Code: server.Open(request, stream)}
	}
	reply := server.Submit(request.User, request.Key)
	if request.Kind == SubmitStreamRequest && reply.Code == Accepted {
		reply.Code = server.Open(&Request{Kind: StreamRequest, User: request.User, Ticket: reply.Snapshot.Ticket}, stream)
	}
	return reply
}
