package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
)

func parseJUnit(t *testing.T, r *Result) (parsed junitReport) {
	t.Helper()
	encoded, err := junit(r)
	if err == nil {
		err = xml.Unmarshal(encoded, &parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestJUnitHasACaseForEachTraceAndProperty(t *testing.T) {
	parsed := parseJUnit(t, gated())
	var got []string
	for _, suite := range parsed.Suites {
		got = append(got, fmt.Sprintln(suite.Name, suite.Tests, suite.Failures, suite.Errors, suite.Skipped))
	}
	if got, want := strings.Join(got, ""), "gate / replay traces 4 1 1 0\ngate / explore reference 6 0 0 3\n"; got != want || parsed.Tests != 10 {
		t.Fatalf("%d tests in suites:\n%swant 10 in:\n%s", parsed.Tests, got, want)
	}
	red, stale := parsed.Suites[0].Cases[0], parsed.Suites[0].Cases[2]
	wantText(t, fmt.Sprint(red.Name, red.Failure, stale.Name, stale.Error),
		[]string{"traces/red.trace", gap().Message + " no-gap", "6. The page gets event 2.", gap().Reproduce, "the hazard drop never fired"}, nil)
}

func TestCIIsGreenExactlyWhenTheVerdictIsPass(t *testing.T) {
	for i, leaf := range []*Result{
		passing(), failing(), gated(), replayed("a.trace", expected()), replayed("a.trace", gap()), (&Result{}).Conclude(),
		{Verdict: Fail}, {Verdict: Inconclusive, File: "a.trace"}, {},
		{Verdict: Fail, File: "a.trace", Reasons: []string{"the fault was not caught"}, Violations: []Violation{expected()}},
	} {
		for _, r := range []*Result{leaf, (&Result{Parts: []*Result{passing(), leaf}}).Conclude()} {
			parsed := parseJUnit(t, r)
			if green := parsed.Failures+parsed.Errors == 0; green != (r.Verdict == Pass) || (parsed.Failures > 0) != (r.Verdict == Fail) {
				t.Errorf("result %d is %q, but JUnit has %+v", i, r.Verdict, parsed.junitTotals)
			}
			if got := annotations(r, ""); (got == "") != (r.Verdict == Pass) {
				t.Errorf("result %d is %q, with annotations %q", i, r.Verdict, got)
			}
		}
	}
}
