package monitor

import (
	"slices"

	"github.com/sseprove/sseprove/model"
)

// Ledger is the truth that the other monitors judge against: every ticket and event that the
// server was seen to store. It judges unique-seq, submit-once and the server's terminal-final.
type Ledger struct {
	// Logs has ticket n at n-1.
	Logs []Log
}

// Log is every event ever stored for one ticket, retained or not.
type Log struct {
	// Entries has seq n at n. Entry 0 has no event.
	Entries []Entry
	// Held is the set of statuses that the ticket has had.
	Held uint32
	// Expired is the last seq that retention has removed.
	Expired model.Seq
	Key     model.Text
	Owner   model.User
}

// Entry is an event and the ticket's state after it.
type Entry struct {
	Event model.Event
	State model.Snapshot
}

// noLog is the truth for a page that has no ticket.
var noLog = Log{Entries: []Entry{{}}, Held: 1 << model.Initial}

// Reset forgets every ticket and keeps the room.
func (l *Ledger) Reset() { l.Logs = l.Logs[:0] }

// Knows reports whether the ticket exists.
func (l *Ledger) Knows(ticket model.Ticket) bool { return uint(ticket-1) < uint(len(l.Logs)) }

// Log returns a ticket's log. A ticket that does not exist has an empty one, which must not be changed.
func (l *Ledger) Log(ticket model.Ticket) *Log {
	if !l.Knows(ticket) {
		return &noLog
	}
	return &l.Logs[ticket-1]
}

// Head is the last seq stored.
func (l *Log) Head() model.Seq { return model.Seq(len(l.Entries) - 1) }

// Now is the ticket's current state.
func (l *Log) Now() *model.Snapshot { return &l.Entries[len(l.Entries)-1].State }

// Submitted observes a submit that the server answered with a ticket. New tickets count up from 1.
func (l *Ledger) Submitted(j *Judge, user model.User, key model.Text, ticket model.Ticket) {
	for i := range l.Logs {
		switch log := &l.Logs[i]; {
		case key == (model.Text{}) || j.NoKeys || log.Key != key:
		case log.Owner != user:
			j.Reach(TwoUsersOneKey)
		default:
			j.Reach(KeyReused)
			j.exercise(SubmitOnce)
			if earlier := model.Ticket(i + 1); earlier != ticket {
				j.Break(SubmitOnce, "the same user and key made ticket %v and then ticket %v", earlier, ticket)
			}
		}
	}
	if l.Knows(ticket) {
		switch log := l.Log(ticket); {
		case log.Owner != user:
			j.Break(OwnerOnly, "a submit was answered with %v, which is another user's ticket", ticket)
		case log.Key != key || key == (model.Text{}):
			j.Break(SubmitOnce, "a new submit was answered with %v, which another submit made", ticket)
		}
		return
	}
	l.Logs = slices.Grow(l.Logs, 1)[:len(l.Logs)+1]
	log := &l.Logs[len(l.Logs)-1]
	first := Entry{State: model.Snapshot{Ticket: ticket}}
	*log = Log{Entries: append(log.Entries[:0], first), Held: 1 << model.Initial, Key: key, Owner: user}
}

// Stored observes an event that the server acknowledged, for a ticket that exists.
func (l *Ledger) Stored(j *Judge, e *model.Event) {
	log := &l.Logs[e.Ticket-1]
	j.exercise(UniqueSeq)
	if j.Terminal(log.Now().Status) {
		j.Break(TerminalFinal, "the server stored %s after the verdict %s", j.DescribeEvent(e), j.Name(log.Now().Status))
	}
	if want := log.Head() + 1; e.Seq != want {
		j.Break(UniqueSeq, "the server stored %s as seq %d, but the next free seq was %d", j.DescribeEvent(e), e.Seq, want)
		return
	}
	log.Entries = append(log.Entries, Entry{*e, *log.Now()})
	log.Now().Apply(&j.Lists, e)
	log.Held |= 1 << log.Now().Status
}

// Expired observes retention removing the events of a ticket that exists, up to seq.
func (l *Ledger) Expired(ticket model.Ticket, seq model.Seq) {
	log := &l.Logs[ticket-1]
	log.Expired = max(log.Expired, min(seq, log.Head()))
}

// Answered observes the code of a reply to any request that names a ticket.
func (l *Ledger) Answered(j *Judge, user model.User, ticket model.Ticket, code model.Code) {
	if !l.Knows(ticket) || l.Log(ticket).Owner == user {
		return
	}
	j.exercise(OwnerOnly)
	if code != model.NotFound && (user != 0 || code != model.Unauthorized) {
		j.Break(OwnerOnly, "another user asked for %v and got %d, not 404", ticket, code)
	}
}

// SnapshotServed observes a snapshot that was asked for when the log's head was acknowledged.
func (l *Ledger) SnapshotServed(j *Judge, acknowledged model.Seq, got *model.Snapshot) {
	j.exercise(Linearizable)
	log := l.Log(got.Ticket)
	view := model.View{Snapshot: *got, Has: model.HasStatus | model.HasCursor | model.HasItems}
	switch {
	case got.Seq < acknowledged:
		j.Break(Linearizable, "the snapshot is at seq %d, though seq %d was acknowledged before it was asked for", got.Seq, acknowledged)
	case got.Seq > log.Head() || !view.Shows(&j.Lists, &log.Entries[got.Seq].State):
		j.Break(Linearizable, "the snapshot is %s, which the ticket never was", j.DescribeView(view))
	}
}
