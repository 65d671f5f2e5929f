// Package page plugs a user's JS or TS page into the world. Node runs the page's code and its
// timers; the bytes, the routes and EventSource's logic stay here.
package page

import (
	"embed"
	"encoding/json"
	"fmt"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/api"
	"github.com/sseprove/sseprove/sim"
	"github.com/sseprove/sseprove/sim/target/internal/child"
	"github.com/sseprove/sseprove/sim/target/internal/node"
)

//go:embed host/*.ts
var hostFiles embed.FS

// origin is a page's baseUrl. The name is reserved, and never resolves.
const origin = "https://sseprove.invalid"

// tokens has the token of user n at n-1.
var tokens = []string{"secret-of-user-1", "secret-of-user-2"}

var nodeFlags = []string{"--no-warnings", "--max-old-space-size=512"}

// Load bundles the page at path, which is relative to dir. An error is bad input.
func Load(dir, path string, mapping *api.API) (*sim.Subject, error) {
	host, err := node.NewHost(hostFiles, "host/main.ts")
	if err != nil {
		return nil, err
	}
	bundle, err := node.Build(dir, path, node.Browser)
	if err != nil {
		return nil, err
	}
	first, err := json.Marshal(start{bundle, origin})
	if err != nil {
		return nil, err
	}
	open := func(env *model.Env) (sim.Clients, error) {
		// The same trace must give the same dates on any machine.
		process, _, err := host.Start(child.Config{Who: "the page", Argv: nodeFlags, Env: []string{"TZ=UTC"}}, first)
		if err != nil {
			return nil, err
		}
		return &browser{env: env, api: mapping, bundle: bundle, process: process, explained: map[[2]string]string{}}, nil
	}
	return &sim.Subject{Contract: mapping.Contract(), Page: true, Open: open, Flags: []string{"--page", path}}, nil
}

// browser is the Node process that runs the pages of one world.
type browser struct {
	env     *model.Env
	api     *api.API
	bundle  *node.Bundle
	process *child.Process
	// explained saves reading the source map again for an error that every run has.
	explained map[[2]string]string
}

const mostExplained = 256

func (b *browser) Client(page int) model.Client {
	return &tab{browser: b, page: page, calls: map[int]*call{}}
}

func (b *browser) Close() error {
	b.process.Close()
	return nil
}

// explain shortens a message of the page's, and adds its source line.
func (b *browser) explain(message, stack string) string {
	key := [2]string{fmt.Sprintf("%.300s", message), stack}
	if len(b.explained) == mostExplained {
		clear(b.explained)
	}
	if b.explained[key] == "" {
		b.explained[key] = b.bundle.Explain(key[0], stack)
	}
	return b.explained[key]
}
