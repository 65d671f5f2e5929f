package report

import (
	"errors"
	"io"
	"os"

	"github.com/sseprove/sseprove/sim/internal/atomicfile"
)

// Output says where a result goes.
type Output struct {
	Stdout, Stderr io.Writer
	// JSON puts one JSON object on Stdout, in place of text.
	JSON bool
	// JUnit and HTML are the paths of files to write, if not empty.
	JUnit, HTML string
	// Getenv reads the environment. If nil, it is os.Getenv.
	Getenv func(string) string
}

// Write renders r in every form asked for, and under GitHub Actions as annotations and a step
// summary too. A form that cannot be written does not stop the others.
func (o Output) Write(r *Result) error {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	return errors.Join(o.print(r), save(o.JUnit, junit, r), save(o.HTML, page, r), o.tellGitHub(r))
}

func (o Output) print(r *Result) (err error) {
	var rendered string
	if o.JSON {
		if rendered, err = jsonText(r); err != nil {
			return err
		}
	} else {
		width, terminal := terminalWidth(o.Stdout, o.Getenv)
		rendered = text(r, width, terminal && o.Getenv("NO_COLOR") == "")
	}
	_, err = io.WriteString(o.Stdout, rendered)
	return err
}

func save(path string, render func(*Result) ([]byte, error), r *Result) error {
	if path == "" {
		return nil
	}
	data, err := render(r)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

func (o Output) tellGitHub(r *Result) error {
	if o.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	log := o.Stdout
	if o.JSON {
		// The runner reads commands from both streams.
		log = o.Stderr
	}
	_, err := io.WriteString(log, annotations(r, o.Getenv("GITHUB_WORKSPACE")))
	if path := o.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		err = errors.Join(err, appendStepSummary(path, r))
	}
	return err
}
