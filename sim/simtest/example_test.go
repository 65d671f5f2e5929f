package simtest_test

import (
	"context"
	"fmt"
	"io"
	"testing"

	review "github.com/sseprove/sseprove/docs/examples/reducer-go"
	"github.com/sseprove/sseprove/sim/simtest"
)

func ExampleExplore() {
	t := exampleT{} // In a test, this is your *testing.T.
	result := simtest.Explore(t, review.Reducer{}, simtest.Options{Profile: "feed", Runs: 500})
	fmt.Println(result.Verdict)
	// Output: pass
}

// optimist takes a lost connection for good news.
type optimist struct{ review.Reducer }

func (optimist) OnDisconnect(s review.State) review.State {
	s.Status = "APPROVED"
	return s
}

func ExampleCheck() {
	t := exampleT{} // In a test, this is your *testing.T.
	result := simtest.Check(t, optimist{}, simtest.Options{Hazards: "disconnect", Only: []string{"status-from-server"}})
	fmt.Println(result.Violations[0].Message)
	// Output:
	// test failed: the result is fail; the report above says why
	// the page shows APPROVED, a status that its ticket has never had
}

// exampleT stands in for a test, and leaves out the report.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                  {}
func (exampleT) Name() string             { return "Example" }
func (exampleT) Context() context.Context { return context.Background() }
func (exampleT) Output() io.Writer        { return io.Discard }
func (exampleT) Errorf(format string, args ...any) {
	fmt.Printf("test failed: "+format+"\n", args...)
}
