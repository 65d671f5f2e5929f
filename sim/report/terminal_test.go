//go:build unix

package report

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal is what a real terminal of 70 columns receives.
func onTerminal(t *testing.T, r *Result, env map[string]string) string {
	t.Helper()
	screen, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	if err := pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 70}); err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	go func() {
		err := Output{Stdout: tty, Getenv: func(name string) string { return env[name] }}.Write(r)
		tty.Close()
		written <- err
	}()
	got, _ := io.ReadAll(screen) // Linux ends a terminal with an error
	if err := <-written; err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(got), "\r\n", "\n")
}

func TestColourOnlyWhereItIsWanted(t *testing.T) {
	for _, r := range []*Result{passing(), failing(), gated()} {
		want := text(r, 70, false)
		if got := onTerminal(t, r, nil); got == want || styleCode.ReplaceAllString(got, "") != want {
			t.Errorf("want the same text in colour, got %q", got)
		}
		if got := onTerminal(t, r, map[string]string{"NO_COLOR": "1"}); got != want {
			t.Errorf("with NO_COLOR: %q", got)
		}
		wantInert(t, onTerminal(t, r, map[string]string{"TERM": "dumb"}))
	}
}
