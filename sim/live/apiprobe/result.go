package apiprobe

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/sim/monitor"
	"github.com/sseprove/sseprove/sim/report"
)

var fixes = map[monitor.Property]string{
	monitor.TerminalFinal:     "Check the status and store the event in one transaction, and refuse any change after a verdict with 409.",
	monitor.PersistBeforePush: "Commit the event first, and push only what the log holds.",
	monitor.ResumeExact: "Serve replay and live events alike from the stored log, from cursor + 1, comparing numbers, and flush each one. " +
		"If events come late, turn off the proxy's buffering and compression for this route. If the cursor is ignored, check `cursor` in the mapping.",
	monitor.ExplicitExpiry: "Say \"expired\" when, and only when, the cursor is past the log or its next event is gone. `expired` and `events.expired` in the mapping set how.",
	monitor.OwnerOnly:      "Check the owner before reading the log, on every route, with or without a cursor. Scope idempotency keys to the user.",
	monitor.UniqueSeq:      "Take the next seq in the transaction that stores the event, under a unique index on (ticket, seq).",
	monitor.SubmitOnce:     "Store the key with the ticket, under a unique index on (user, key), and answer a repeat with the same ticket. A service without keys needs `key: none` in its mapping.",
	monitor.Heartbeat:      "Write a comment line whenever a stream has been idle for the interval, and flush it.",
	monitor.Linearizable:   "Store the state and its event in one step, and read snapshots from that store, not from a cache or replica that lags.",
}

// evidence is what a violation is shown with.
type evidence struct {
	exchange *exchange
	// stream or writers, if set, tell the story. page is porcupine's.
	stream  *stream
	writers []*appended
	page    string
}

func (st *stream) evidence() evidence { return evidence{exchange: &st.exchange, stream: st} }

// modelName matches how the monitors name tickets, and the quoted texts that must be left alone.
var modelName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\bt\d+\b`)

// blame makes a violation of each property that has broken since the last call.
func (j *judgement) blame(t *ticket, e evidence) {
	for p := range (j.Broken &^ j.blamed).Each() {
		message := modelName.ReplaceAllStringFunc(j.Messages[p], func(word string) string {
			if id := model.ParseTicket(word); id > 0 && int(id) <= len(j.tickets) && j.Name(j.Status(word)) != word {
				return j.nameOf(j.tickets[id-1])
			}
			return word
		})
		v := report.Violation{Property: p.String(), Promise: p.About().Promise, Message: message, Fix: fixes[p], History: e.page, Story: j.story(e)}
		if v.Steps = len(v.Story); t != nil && !strings.Contains(message, j.nameOf(t)) {
			v.Message = fmt.Sprintf("ticket %s: %s", j.nameOf(t), message)
		}
		if x := e.exchange; x != nil && j.redact(x.request.URL) == x.request.URL {
			v.Reproduce = x.user.Curl(x.outgoing())
		}
		j.violations = append(j.violations, v)
	}
	j.blamed = j.Broken
}

func (j *judgement) nameOf(t *ticket) string { return fmt.Sprintf("%.60s", j.redact(t.name)) }

var endings = map[ending]string{
	expired: `the server says "expired"`, final: "the server ends the stream", closed: "the stream ends",
	stuck: "nothing more arrives", silent: "nothing arrives, on two streams in a row",
}

func (j *judgement) story(e evidence) (steps []report.Step) {
	tell := func(from, to report.Lane, format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		steps = append(steps, report.Step{Text: text, Arrows: []report.Arrow{{From: from, To: to, Label: text}}})
	}
	for _, a := range e.writers {
		tell(report.ServerLane, report.PageLane, "the append of %s is acknowledged as seq %d", j.DescribeEvent(&a.event), a.event.Seq)
	}
	if x := e.exchange; x != nil {
		tell(report.PageLane, report.ServerLane, "%s sends %s", []string{"a client without credentials", "the owner", "another user"}[x.user.id], x.what)
		if x.status != 0 {
			tell(report.ServerLane, report.PageLane, "the server answers %d", x.status)
		}
	}
	if st := e.stream; st != nil {
		if len(st.frames) > 0 {
			tell(report.ServerLane, report.PageLane, "the stream brings seq %s", spans(st.frames))
		}
		if text := endings[st.end]; text != "" {
			tell(report.ServerLane, report.PageLane, "%s", text)
		}
	}
	return steps
}

// spans writes seqs as "1 to 3, 5".
func spans(frames []frame) string {
	var parts []string
	for i := 0; i < len(frames); i++ {
		first := frames[i].Event.Seq
		for i+1 < len(frames) && frames[i+1].Event.Seq == frames[i].Event.Seq+1 {
			i++
		}
		part := fmt.Sprint(first)
		if last := frames[i].Event.Seq; last != first {
			part += fmt.Sprint(" to ", last)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func (j *judgement) result() *report.Result {
	r := &report.Result{Command: "probe", Subject: j.owner.URL(), Seed: j.Seed, Violations: j.violations}
	for p := range (serverSide &^ j.Broken).Each() {
		if why := j.whyNotChecked(p); why != "" {
			r.NotChecked = append(r.NotChecked, report.NotChecked{Property: p.String(), Reason: why})
		} else {
			r.Held = append(r.Held, report.Count{Name: p.String(), Count: j.Exercised[p]})
		}
	}
	if j.resumed == 0 && len(j.reasons) == 0 && j.Broken == 0 {
		j.doubt("no stream was resumed in the middle of a log: that needs a ticket with two events or more, from an append route or within --for")
	}
	if len(j.tickets) > 0 {
		r.Covered = []string{j.covered()}
		j.noteLimits()
	}
	r.Reasons, r.Notes, r.Elapsed = j.reasons, j.notes, j.now()
	return r.Conclude()
}

func (j *judgement) whyNotChecked(p monitor.Property) string {
	switch {
	case p == monitor.PersistBeforePush:
		return "only a crash between push and store would test it; no event was seen on a stream and then lost in a race"
	case p == monitor.SubmitOnce && j.NoKeys:
		return "the mapping has no idempotency key, so a repeated submit makes a second ticket"
	case p == monitor.ResumeExact && j.resumed == 0:
		return "no stream was resumed in the middle of a log"
	case j.Exercised[p] > 0:
		return ""
	case p == monitor.OwnerOnly && j.other == nil:
		return "give a second user's credentials with --other-header"
	case p == monitor.Heartbeat && j.Heartbeat == 0:
		return "give the promised interval with --heartbeat"
	case p == monitor.Heartbeat:
		return "no stream stayed idle for long enough"
	case p == monitor.TerminalFinal && !j.API.HasAppend():
		return "the mapping has no append route, so no change could be tried after a verdict"
	case p == monitor.Linearizable && !j.API.HasAppend() && j.NoSnapshots:
		return "the mapping has neither an append route nor a snapshot route"
	}
	return "the plan did not get as far as testing it"
}

func (j *judgement) covered() string {
	var appends, snapshots, streams, cuts int
	var longest model.Seq
	for _, t := range j.tickets {
		appends, snapshots, longest = appends+len(t.appends), snapshots+len(t.snapshots), max(longest, j.ledger.Log(t.id).Head())
		for _, st := range t.streams {
			if st.asked.Kind == model.StreamRequest {
				streams++
			}
			if st.cutAt > 0 {
				cuts++
			}
		}
	}
	return fmt.Sprintf("submits: %d, tickets: %d, appends: %d, snapshots: %d, streams: %d (cut at a chosen byte: %d), longest log: %d",
		len(j.submits), len(j.tickets), appends, snapshots, streams, cuts, longest)
}

func (j *judgement) noteLimits() {
	if j.earlyEnds > 0 {
		j.note("streams that ended cleanly before the verdict, and were resumed: %d", j.earlyEnds)
	}
	if j.sawRetention {
		j.note("the service said that a cursor within the log had expired; no later stream contradicted it")
	}
	j.note("Retention and restarts cannot be caused from outside: explicit-expiry was tried with a cursor past the log, and resuming after a restart was not tried. The page's properties are not judged here.")
}
