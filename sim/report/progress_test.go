package report

import (
	"bytes"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressIsThrottledShowsTheLastLineAndErasesItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		p := &Progress{out: &out}
		var workers sync.WaitGroup
		for i := range 100 {
			workers.Go(func() { p.Set(fmt.Sprint("run ", i)) })
		}
		workers.Wait()
		p.Set("a\n\x1b[2J")
		time.Sleep(time.Second)
		p.Set("too late")
		p.Done()
		p.Set("later still")
		p.Done()
		time.Sleep(time.Second)
		if want := eraseLine + wrapOff + `a\n\x1b[2J` + wrapOn + eraseLine; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestProgressIsSilentOffATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		p := NewProgress(&out)
		p.Set("run 1")
		time.Sleep(time.Second)
		p.Done()
		if out.Len() > 0 {
			t.Errorf("got %q", out.String())
		}
	})
}
