package report

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// wantInert fails if a terminal or a CI runner would act on anything in log.
func wantInert(t *testing.T, log string) {
	t.Helper()
	if !utf8.ValidString(log) {
		t.Errorf("not UTF-8: %q", log)
	}
	for line := range strings.SplitSeq(log, "\n") {
		control := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) || r == '\u202e' })
		command := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[")
		if control || command {
			t.Errorf("this line would act: %q", line)
		}
	}
}

func TestPlain(t *testing.T) {
	for in, want := range map[string]string{
		"é 日本 👩‍👩‍👧 <b> C:\\a [::1] a::b": "é 日本 👩‍👩‍👧 <b> C:\\a [::1] a::b",
		"one\r\n\ttwo\n":               "one\n\ttwo\n",
		"\x1b[31mred\a\x00\x7f":        `\x1b[31mred\a\x00\x7f`,
		"over\rwrite":                  `over\rwrite`,
		"\u009b\u202e\u2028\xff\ufffd": `\u009b\u202e\u2028\xff` + "\ufffd",
		"::error::a\n \t::debug::b":    "\\::error::a\n \t\\::debug::b",
		"\u200b\u00a0:\u200d:error::a": "\u200b\u00a0\\:\u200d:error::a",
		"a ##[group] ###vso[task.x]":   `a ##\[group] ###vso\[task.x]`,
	} {
		if got := Plain(in); got != want {
			t.Errorf("Plain(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	if got, want := clip("aé日本", 4), "aé… (6 bytes more)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzUsersTextStaysText(f *testing.F) {
	f.Add(hostile)
	f.Add(strings.Repeat("::error::wrapped ", 40))
	f.Add(strings.Repeat("\x80", 600))
	f.Add("")
	f.Fuzz(func(t *testing.T, s string) {
		safe := Plain(s)
		wantInert(t, safe)
		if again := Plain(safe); again != safe {
			t.Errorf("Plain twice gives %q, and once %q", again, safe)
		}
		r := filledWith(s)
		wantInert(t, text(r, narrowest+len(s)%60, false))
		encoded, _ := write(t, Output{JSON: true}, r, nil)
		wantInert(t, encoded)
		if got := decode(t, encoded)["seed"]; s != "" && utf8.ValidString(s) && got != s {
			t.Errorf("JSON gives back %q, want %q", got, s)
		}
		if got := parseJUnit(t, r); got.Failures != 3 {
			t.Errorf("JUnit has %d failures, want 3", got.Failures)
		}
		commands := strings.Split(strings.TrimSuffix(annotations(r, ""), "\n"), "\n")
		if len(commands) != 6 {
			t.Errorf("got %d annotations, want 3 violations and 3 reasons", len(commands))
		}
		for _, command := range commands {
			if !annotation.MatchString(command) {
				t.Errorf("malformed annotation %q", command)
			}
			wantInert(t, strings.TrimPrefix(command, "::"))
		}
		if summary := stepSummary(r); strings.Count(summary, "<") != 4 {
			t.Errorf("the step summary holds foreign markup: %s", summary)
		}
	})
}
