package trace

import (
	"fmt"
	"strings"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/sim"
	"github.com/sseprove/sseprove/sim/monitor"
	"github.com/sseprove/sseprove/sim/report"
)

// teller describes one step three ways: a sentence for the story, arrows for the diagram, and the
// clauses of its outcome. The sentences may be reworded. The clauses are part of the stored format.
type teller struct {
	w    *sim.World
	env  *model.Env
	step *Step
	// who is "the page", or its number where there are several.
	who     string
	before  model.View
	clock   int64
	told    report.Step
	outcome []string
}

// newTeller notes how things stand before a step is applied.
func newTeller(w *sim.World, step *Step) *teller {
	page, _ := focus(w, step)
	t := &teller{w: w, env: w.Judge.Env, step: step, who: "the page", before: page.Monitor.View, clock: page.Now}
	if len(w.Pages) > 1 {
		t.who = fmt.Sprintf("page %d", step.Actor+1)
	}
	return t
}

// focus is the page and the log that a step concerns.
func focus(w *sim.World, step *Step) (*sim.Page, *monitor.Log) {
	if !sim.TicketKinds.Has(step.Kind) {
		page := &w.Pages[step.Actor]
		return page, w.Ledger.Log(page.Monitor.Ticket)
	}
	for i := range w.Pages {
		if w.Pages[i].Monitor.Ticket == step.Ticket() {
			return &w.Pages[i], w.Ledger.Log(step.Ticket())
		}
	}
	return &w.Pages[0], w.Ledger.Log(step.Ticket())
}

// tell describes the step, once it has been applied.
func (t *teller) tell() report.Step {
	switch kind := t.step.Kind; {
	case kind < sim.Disconnect:
		t.tellLink()
	case kind < sim.Mount:
		t.tellHarm()
	case kind < sim.Append:
		t.tellPage()
	default:
		t.tellServer()
	}
	page, log := focus(t.w, t.step)
	t.told.View = t.env.DescribeView(page.Monitor.View)
	if len(t.w.Inbox) > 0 {
		t.tellReaction(&page.Monitor)
	}
	if hazard, spends := t.step.Kind.Hazard(); spends {
		t.told.Hazard = hazard.String()
	}
	t.told.Stored, t.told.Expired = int(log.Head()), int(log.Expired)
	t.told.Text = strings.ToUpper(t.told.Text[:1]) + t.told.Text[1:] + "."
	return t.told
}

func (t *teller) say(format string, args ...any) { t.told.Text += fmt.Sprintf(format, args...) }

func (t *teller) expect(format string, args ...any) {
	clause := fmt.Sprintf(format, args...)
	// A status's name may have anything in it, and the clause must read back as it is.
	if words, err := split(clause); err == nil && strings.Join(clauses(words), "") == clause && len(clauses(words)) == 1 {
		t.outcome = append(t.outcome, clause)
	} else {
		t.outcome = append(t.outcome, fmt.Sprintf("%q", clause))
	}
}

func (t *teller) draw(from, to report.Lane, fate report.Fate, label string) {
	t.told.Arrows = append(t.told.Arrows, report.Arrow{From: from, To: to, Label: label, Fate: fate})
}

func describeFrame(env *model.Env, frame *model.Frame) string {
	switch e := &frame.Event; frame.Kind {
	case model.ExpiredFrame:
		return "snapshot-required"
	case model.CommentFrame:
		return "a heartbeat"
	case model.GarbledFrame:
		return "a frame that is not JSON"
	case model.StrayFrame:
		return fmt.Sprintf("seq %d of %v (%s)", e.Seq, e.Ticket, env.DescribeEvent(e))
	default:
		return fmt.Sprintf("seq %d (%s)", e.Seq, env.DescribeEvent(e))
	}
}

// expectFrame names a frame in the outcome, and returns its description.
func (t *teller) expectFrame(frame *model.Frame) string {
	text := describeFrame(t.env, frame)
	if frame.Kind == model.EventFrame {
		t.expect("seq %d", frame.Event.Seq)
	} else if frame.Kind == model.ExpiredFrame {
		t.expect("%s", text)
	}
	return text
}

// expectReply names a reply in the outcome, and returns its description.
func (t *teller) expectReply(reply *model.Reply) string {
	body := &reply.Snapshot
	switch {
	case body.Ticket != 0 && t.step.Role == SnapshotRole:
		state := t.env.DescribeView(model.View{Snapshot: *body, Has: model.AllFields})
		t.expect("%d %s", reply.Code, state)
		return "the snapshot " + state
	case body.Ticket != 0:
		t.expect("%d %v", reply.Code, body.Ticket)
		return "ticket " + body.Ticket.String()
	}
	t.expect("%d", reply.Code)
	return fmt.Sprint(reply.Code)
}

func (t *teller) link() string {
	name := t.step.linkName()
	if t.step.Role == SnapshotRole {
		name += " request"
	}
	if len(t.w.Pages) > 1 {
		return t.who + "'s " + name
	}
	return "the " + name
}

func (t *teller) tellLink() {
	outcome := &t.w.Outcome
	switch t.step.Kind {
	case sim.Serve:
		reply := t.expectReply(&outcome.Reply)
		t.say("the server answers %s with %s", t.link(), reply)
		t.draw(report.NetworkLane, report.ServerLane, "", roleNames[t.step.Role])
		t.draw(report.ServerLane, report.NetworkLane, "", reply)
	case sim.Reply:
		reply := t.expectReply(&t.w.Inbox[0].Reply)
		if t.step.Role == StreamRole {
			t.say("%s gets %s on its %s", t.who, reply, t.step.linkName())
		} else {
			t.say("%s gets %s", t.who, reply)
		}
		t.draw(report.NetworkLane, report.PageLane, "", reply)
	case sim.Push:
		t.tellPush()
	case sim.Deliver:
		t.say("%s gets %s", t.who, t.deliveries(""))
	case sim.Close:
		how := "ends"
		if t.w.Inbox[0].Kind == model.Reset {
			how = "fails"
		}
		t.say("%s %s", t.link(), how)
		t.draw(report.NetworkLane, report.PageLane, "", roleNames[t.step.Role]+" "+how)
	case sim.Heartbeat:
		if len(t.w.Inbox) == 0 {
			t.say("%s is idle for %d s, and carries nothing", t.link(), model.HeartbeatInterval/1000)
			t.draw(report.ServerLane, report.ServerLane, "", "idle")
		} else {
			t.say("%s is idle for %d s, and carries a heartbeat", t.link(), model.HeartbeatInterval/1000)
			t.draw(report.ServerLane, report.PageLane, "", "heartbeat")
		}
	case sim.Timeout:
		t.say("%s has been silent for %d s", t.link(), model.SilenceLimit/1000)
		t.draw(report.PageLane, report.PageLane, "", "silence")
	}
}

func (t *teller) tellPush() {
	var did []string
	if frame := &t.w.Outcome.Frame; frame.Kind != 0 {
		text := t.expectFrame(frame)
		did = append(did, "sends "+text)
		t.draw(report.ServerLane, report.NetworkLane, "", text)
	}
	if t.w.Outcome.Ended {
		t.expect("ends")
		did = append(did, "ends "+t.link())
		t.draw(report.ServerLane, report.NetworkLane, "", "end")
	}
	if did == nil {
		t.expect("nothing")
		did = append(did, "moves "+t.link()+" on, and sends nothing")
		t.draw(report.ServerLane, report.ServerLane, "", "sends nothing")
	}
	t.say("the server %s", joinAnd(did))
}

// deliveries describes the frames in the inbox. The last is drawn with fate.
func (t *teller) deliveries(fate report.Fate) string {
	var frames []string
	for i := range t.w.Inbox {
		frames = append(frames, t.expectFrame(&t.w.Inbox[i].Frame))
		t.draw(report.NetworkLane, report.PageLane, "", frames[i])
	}
	t.told.Arrows[len(t.told.Arrows)-1].Fate = fate
	return joinAnd(frames)
}

var spellings = []string{
	"arrive one byte at a time", "end their lines with CRLF", "end their lines with CRLF, and arrive one byte at a time",
	"end their lines with CR", "start with a byte order mark", "have their data on several lines",
	"be over 64 KiB each", "arrive together, in one read",
}

func (t *teller) tellHarm() {
	lost := func(label string) { t.draw(report.NetworkLane, report.PageLane, report.Lost, label) }
	remark := func(fate report.Fate, label string) { t.draw(report.NetworkLane, report.NetworkLane, fate, label) }
	role := roleNames[t.step.Role]
	switch t.step.Kind {
	case sim.Disconnect:
		t.say("the connection of %s is reset", t.link())
		lost(role + " reset")
	case sim.End:
		t.say("%s ends early, with no error", t.link())
		lost("early end")
	case sim.Cut:
		frame := t.expectFrame(&t.w.Inbox[0].Frame)
		t.say("%s %s partway through %s, %s", t.link(), []string{"is reset", "ends"}[t.step.Variant%2], frame,
			[]string{"after its id line", "within its data", "before its blank line"}[t.step.Variant/2])
		lost("part of " + frame)
	case sim.Lag:
		t.say("%s is slow for over %d s", t.link(), model.SilenceLimit/1000)
		remark("", role+" is slow")
	case sim.Reorder:
		frame := t.expectFrame(&t.w.Outcome.Frame)
		t.say("the next frame overtakes %s", frame)
		remark(report.Reordered, frame+" is overtaken")
	case sim.Duplicate:
		frame := t.expectFrame(&t.w.Outcome.Frame)
		t.say("the network repeats %s", frame)
		remark(report.Duplicated, frame+" again")
	case sim.Drop:
		frame := t.expectFrame(&t.w.Outcome.Frame)
		t.say("the network loses %s", frame)
		lost(frame)
	case sim.Refuse:
		code := t.expectReply(&t.w.Inbox[0].Reply)
		t.say("a gateway answers %s with %s", t.link(), code)
		t.draw(report.NetworkLane, report.PageLane, report.Injected, code)
	case sim.Stall:
		t.say("%s stalls: it stays open, and nothing will arrive", t.link())
		remark(report.Lost, role+" stalls")
	case sim.Resend:
		t.say("the reply to %s is lost, and the browser sends it again by itself", t.link())
		remark(report.Duplicated, role+" again")
	case sim.Split:
		t.say("the frames of %s will %s", t.link(), spellings[t.step.Variant])
		remark("", model.SpellingNames[t.step.Variant])
	case sim.Conflict:
		t.say("%s gets two verdicts at once, %s", t.who, t.deliveries(report.Injected))
	case sim.Stray:
		t.say("%s gets a stray, %s", t.who, t.deliveries(report.Injected))
	}
}

func (t *teller) tellPage() {
	what := map[sim.Kind]string{
		sim.Mount: "%s mounts", sim.Reload: "%s is reloaded", sim.Unmount: "%s is unmounted",
		sim.Hide: "%s is hidden", sim.Show: "%s is shown again", sim.Timer: "%s's timer fires",
		sim.Grace: "one retry delay later, %s still has its stream open",
	}[t.step.Kind]
	if t.step.Kind == sim.Timer && t.w.Subject.Page {
		t.say("after %.4g s, ", float64(t.w.Inbox[0].Now-t.clock)/1000)
	}
	t.say(what, t.who)
	t.draw(report.PageLane, report.PageLane, "", verbs[t.step.Kind])
}

func (t *teller) tellServer() {
	outcome, ticket := &t.w.Outcome, t.step.Ticket()
	of := ""
	if len(t.w.Store.Records) > 1 {
		of = " of " + ticket.String()
	}
	switch e := &outcome.Frame.Event; {
	case t.step.Kind == sim.Crash:
		t.say("the server crashes and restarts")
		t.draw(report.ServerLane, report.ServerLane, report.Lost, "crash")
	case t.step.Kind == sim.Expire:
		t.say("retention removes the events%s up to seq %d", of, t.step.Variant)
		t.draw(report.LogLane, report.LogLane, report.Lost, fmt.Sprintf("expire up to %d", t.step.Variant))
	case t.step.Kind == sim.Intrude:
		t.expect("%d", outcome.Reply.Code)
		asks := []string{"for the stream of", "for the stream, from its newest cursor, of", "for the snapshot of", "to append to"}
		t.say("another user asks %s %v, and gets %d", asks[t.step.Variant], ticket, outcome.Reply.Code)
		t.draw(report.NetworkLane, report.ServerLane, report.Injected, "another user")
		t.draw(report.ServerLane, report.NetworkLane, "", fmt.Sprint(outcome.Reply.Code))
	case outcome.Reply.Code != model.OK:
		t.expect("%d", outcome.Reply.Code)
		t.say("the server refuses to store %s%s", t.env.DescribeEvent(e), of)
		t.draw(report.ServerLane, report.ServerLane, "", "refuses "+t.env.DescribeEvent(e))
	default:
		frame := t.expectFrame(&model.Frame{Kind: model.EventFrame, Event: *e})
		switch t.step.Kind {
		case sim.Prepare, sim.PrepareVerdict:
			t.say("a writer gets %s%s ready, and has not stored it yet", frame, of)
			t.draw(report.ServerLane, report.ServerLane, "", "prepares "+frame)
			return
		case sim.Commit:
			t.say("that writer stores %s%s", frame, of)
		default:
			t.say("the server stores %s%s", frame, of)
		}
		t.draw(report.ServerLane, report.LogLane, "", frame)
	}
}

// tellReaction adds what the page did about its inputs.
func (t *teller) tellReaction(seen *monitor.Page) {
	var did []string
	if t.expect("shows %s", t.told.View); seen.View != t.before && seen.View.Has != 0 {
		did = append(did, "shows "+t.told.View)
	}
	output := &t.w.Output
	aborts := 0
	for i := range output.Effects {
		switch effect := &output.Effects[i]; effect.Kind {
		case model.Abort:
			aborts++
		case model.Send:
			request := describeRequest(&effect.Request)
			t.expect("%s", request)
			did = append(did, request)
			t.draw(report.PageLane, report.NetworkLane, "", request)
		}
	}
	if aborts > 0 {
		t.expect("aborts %d", aborts)
		did = append(did, map[bool]string{true: "closes a connection", false: fmt.Sprintf("closes %d connections", aborts)}[aborts == 1])
	}
	if output.Thrown != nil {
		did = append(did, fmt.Sprintf("throws %q", output.Thrown.Error()))
	}
	switch {
	case did == nil:
	case strings.HasPrefix(t.told.Text, t.who+" "):
		t.say("; it %s", joinAnd(did))
	default:
		t.say("; %s %s", t.who, joinAnd(did))
	}
	for _, note := range output.Notes {
		t.say(" [%s]", note)
	}
}

func describeRequest(r *model.Request) string {
	switch {
	case r.Kind.Submits():
		return "submits"
	case r.Kind == model.SnapshotRequest:
		return "asks for a snapshot"
	case r.Cursor == model.BadCursor:
		return "opens a stream with a bad cursor"
	case !r.HasCursor:
		return "opens a stream with no cursor"
	}
	return fmt.Sprintf("opens a stream after %d", r.Cursor)
}

func joinAnd(parts []string) string {
	last := len(parts) - 1
	if last == 0 {
		return parts[0]
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}
