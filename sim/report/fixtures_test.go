package report

import (
	"bytes"
	"fmt"
	"testing"
	"time"
)

// hostile tries every way that text has of becoming something else.
const hostile = "</script></pre><script>top.hacked=1</script><img src=x onerror=\"top.hacked=1\">\"'&]]>```" +
	"\x1b[2J\x1b]0;title\a\u009b31m\x00\xff\u202e\uffff\r::error::a\n::add-mask::b\n  ::stop-commands::c ##[error]d ##vso[task]e %0A"

func passing() *Result {
	return (&Result{
		Command: "explore", Subject: "reference", Seed: "42", Runs: 200000, Steps: 12345678, Digest: "9f3a", Elapsed: 2140 * time.Millisecond,
		Covered: []string{"Both profiles, with up to 12 events on 2 tickets."},
		Held:    []Count{{"no-gap", 1234567}, {"terminal-final", 200000}, {"no-resubmit", 1}},
		NotChecked: []NotChecked{
			{"heartbeat", "no stream was idle for long enough"}, {"no-throw", "only a reducer can throw"}, {"owner-only", "no stream was idle for long enough"},
		},
		Hazards:    []Count{{"disconnect", 5120}, {"drop", 0}},
		Situations: []Count{{"gap healed by snapshot", 77}},
	}).Conclude()
}

func gap() Violation {
	return Violation{
		Property: "no-gap", Promise: "The page never skips an event.", Message: "the page shows event 2, but never got event 1",
		Hazards: []string{"drop"}, Steps: 6, Run: 1234, Trace: "out/no-gap.trace", Line: 9, Reproduce: "sseprove replay out/no-gap.trace",
		Shown: `PENDING ["b"]`, Log: []string{`1 item "a"`, `2 item "b"`},
		Story: []Step{
			{Text: "The page opens a stream.", View: "PENDING", Arrows: []Arrow{{PageLane, ServerLane, "GET events", ""}}},
			{Text: `The server stores item "a".`, View: "PENDING", Stored: 1, Arrows: []Arrow{{ServerLane, LogLane, "store 1", ""}, {ServerLane, NetworkLane, "event 1", ""}}},
			{Text: `The server stores item "b".`, View: "PENDING", Stored: 2, Arrows: []Arrow{{ServerLane, LogLane, "store 2", ""}, {ServerLane, NetworkLane, "event 2", ""}}},
			{Text: "The network swaps them.", Hazard: "reorder", View: "PENDING", Stored: 2, Arrows: []Arrow{{NetworkLane, PageLane, "events 2, 1", Reordered}}},
			{Text: "The network drops event 1.", Hazard: "drop", View: "PENDING", Stored: 2, Expired: 1, Arrows: []Arrow{{NetworkLane, PageLane, "event 1", Lost}}},
			{Text: "The page gets event 2.", Healing: true, Breaks: true, View: `PENDING ["b"]`, Stored: 2, Expired: 1, Arrows: []Arrow{{NetworkLane, PageLane, "event 2", ""}, {PageLane, PageLane, "renders", ""}}},
		},
	}
}

// failing has two violations on one trace, the second of them a step later.
func failing() *Result {
	stuck := gap()
	stuck.Property, stuck.Promise, stuck.Message = "converges", "The page catches up.", "the page is stuck"
	stuck.Story[5].Breaks = false
	stuck.Story = append(stuck.Story, Step{Text: "The page waits.", Healing: true, Loop: true, Breaks: true, View: stuck.Shown, Stored: 2})
	r := passing()
	r.Subject, r.Held, r.Violations = "client/skip-gap", r.Held[1:], []Violation{gap(), stuck}
	return r.Conclude()
}

func replayed(file string, violations ...Violation) *Result {
	return (&Result{
		Command: "replay", File: file, Subject: "reference", Violations: violations,
		Held: []Count{{"terminal-final", 1}}, NotChecked: []NotChecked{{"no-resubmit", "no retry"}, {"no-regress", "one view"}},
	}).Conclude()
}

func expected() Violation {
	v := gap()
	v.Expected, v.Message = true, "the expected message"
	return v
}

// gated nests: a folder with a trace of every outcome, and a search.
func gated() *Result {
	stale, strayed := replayed("traces/stale.trace"), replayed("traces/strayed.trace")
	stale.Reasons = []string{"the hazard drop never fired"}
	strayed.Notes = []string{"left the script at line 4"}
	traces := &Result{Command: "replay", Subject: "traces", Parts: []*Result{
		replayed("traces/red.trace", gap()), replayed("traces/fault.trace", expected()), stale.Conclude(), strayed,
	}}
	return (&Result{Command: "gate", Seed: "abc123", Parts: []*Result{traces.Conclude(), passing()}}).Conclude()
}

// long breaks at step breaksAt, counted from 1.
func long(steps, breaksAt int) *Result {
	v := gap()
	v.Story, v.Log = nil, nil
	for i := 1; i <= steps; i++ {
		v.Log = append(v.Log, fmt.Sprintf("entry %d;", i))
		v.Story = append(v.Story, Step{
			Text: fmt.Sprintf("Step number %d.", i), View: fmt.Sprint("view ", i), Stored: i, Breaks: i == breaksAt,
			Arrows: []Arrow{{ServerLane, LogLane, "store", ""}, {ServerLane, PageLane, "event", ""}},
		})
	}
	return (&Result{Command: "replay", Violations: []Violation{v}}).Conclude()
}

// filledWith has s in every string that a result can hold.
func filledWith(s string) *Result {
	leaf := func(file string) *Result {
		return (&Result{
			Command: s, Subject: s, File: file, Seed: s, Digest: s, Covered: []string{s}, Reasons: []string{s}, Notes: []string{s},
			Held: []Count{{s + "held", 1}}, Hazards: []Count{{s, 1}}, Situations: []Count{{s, 1}}, NotChecked: []NotChecked{{s, s}},
			Violations: []Violation{{
				Property: s, Promise: s, Message: s, Hazards: []string{s}, Trace: s, Line: 1, Reproduce: s, Fix: s, Shown: s, Log: []string{s},
				Story: []Step{{Text: s, Hazard: s, View: s, Stored: 1, Breaks: true, Arrows: []Arrow{{PageLane, LogLane, s, Lost}}}},
			}},
		}).Conclude()
	}
	r := leaf("")
	r.Parts = []*Result{leaf(s), leaf("")}
	return r
}

// write runs o as a command would, in the given environment.
func write(t *testing.T, o Output, r *Result, env map[string]string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	o.Stdout, o.Stderr, o.Getenv = &out, &errs, func(name string) string { return env[name] }
	if err := o.Write(r); err != nil {
		t.Fatal(err)
	}
	return out.String(), errs.String()
}
