package monitor

import "github.com/sseprove/sseprove/model"

// Stream judges what the server writes on one stream, before any hazard.
type Stream struct {
	Ticket model.Ticket
	// Cursor is the last seq that the stream has sent, or the one that it was asked to start after.
	Cursor model.Seq
	// Told is true once the stream has said that its cursor expired.
	Told bool
	// overran is true once it has sent an event that is not stored, which is no expiry.
	overran bool
	// fresh is for coverage: the cursor had not expired when the stream opened.
	fresh bool
}

// Opened observes the server's answer, 200 or 204, to a request for the events after cursor.
func (s *Stream) Opened(j *Judge, ledger *Ledger, ticket model.Ticket, cursor model.Seq, code model.Code) {
	log := ledger.Log(ticket)
	*s = Stream{Ticket: ticket, Cursor: cursor}
	s.fresh = j.Sampling && !s.expired(log)
	if cursor == 9 && log.Head() > 9 {
		j.Reach(ResumedAtNine)
	}
	if code == model.NoContent && (cursor != log.Head() || !j.Terminal(log.Now().Status)) {
		j.Break(ResumeExact, "the server answered cursor %d with 204, but no verdict is stored at that seq", cursor)
	}
}

func (s *Stream) expired(log *Log) bool { return s.Cursor < log.Expired || s.Cursor > log.Head() }

// Wrote observes a frame.
func (s *Stream) Wrote(j *Judge, ledger *Ledger, frame *model.Frame) {
	log := ledger.Log(s.Ticket)
	switch frame.Kind {
	case model.EventFrame:
		s.wroteEvent(j, log, &frame.Event)
	case model.ExpiredFrame:
		j.exercise(ExplicitExpiry)
		if s.fresh {
			j.Reach(ExpiredMidway)
		} else {
			j.Reach(ExpiredAtStart)
		}
		if !s.expired(log) {
			j.Break(ExplicitExpiry, "the server said that cursor %d has expired, but it holds every event after it", s.Cursor)
		}
		s.Told = true
	}
}

func (s *Stream) wroteEvent(j *Judge, log *Log, e *model.Event) {
	j.exercise(PersistBeforePush)
	j.exercise(ResumeExact)
	switch {
	case e.Ticket != s.Ticket:
		j.Break(OwnerOnly, "the stream of %v sent an event of %v", s.Ticket, e.Ticket)
	case e.Seq > log.Head():
		s.overran = true
		j.Break(PersistBeforePush, "the server sent seq %d, but has stored only up to seq %d", e.Seq, log.Head())
	case e.Seq < 1 || *e != log.Entries[e.Seq].Event:
		j.Break(UniqueSeq, "the server sent %s as seq %d, which is not the event that it stored there", j.DescribeEvent(e), e.Seq)
	}
	s.judgeUntoldExpiry(j, log, "went on with an event")
	if e.Seq != s.Cursor+1 {
		j.Break(ResumeExact, "the stream was at seq %d and owed seq %d, but sent seq %d", s.Cursor, s.Cursor+1, e.Seq)
	}
	s.Cursor = e.Seq
}

// Idled observes a whole heartbeat interval without an event, and whether it had a comment.
func (s *Stream) Idled(j *Judge, ledger *Ledger, commented bool) {
	s.judgeStop(j, ledger.Log(s.Ticket), "sat idle")
	j.exercise(Heartbeat)
	if !commented {
		j.Break(Heartbeat, "the stream was idle for a whole interval, and carried no comment")
	}
}

// Ended observes the server ending the stream.
func (s *Stream) Ended(j *Judge, ledger *Ledger) { s.judgeStop(j, ledger.Log(s.Ticket), "ended") }

func (s *Stream) judgeStop(j *Judge, log *Log, did string) {
	s.judgeUntoldExpiry(j, log, did)
	if !s.Told && !s.expired(log) && s.Cursor < log.Head() {
		j.Break(ResumeExact, "the stream %s at seq %d, while the log holds seq %d", did, s.Cursor, s.Cursor+1)
	}
}

func (s *Stream) judgeUntoldExpiry(j *Judge, log *Log, did string) {
	if !s.Told && !s.overran && s.expired(log) {
		j.exercise(ExplicitExpiry)
		j.Break(ExplicitExpiry, "the log does not hold the events after cursor %d, and the stream %s without saying so", s.Cursor, did)
	}
}
