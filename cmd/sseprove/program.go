package main

import (
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/sseprove/sseprove/sim/report"
)

// nameProgram starts each printed command as this one was started, since sseprove need not be on PATH.
func nameProgram(result *report.Result) {
	program := shellescape.Quote(os.Args[0])
	if strings.Contains(program, "go-build") {
		program = "go run ./cmd/sseprove"
	}
	for i := range result.Violations {
		if arguments, ours := strings.CutPrefix(result.Violations[i].Reproduce, "sseprove "); ours {
			result.Violations[i].Reproduce = program + " " + arguments
		}
	}
	for _, part := range result.Parts {
		nameProgram(part)
	}
}
