// Package eventsource carries this example into the sseprove command.
package eventsource

import _ "embed"

// Page is the example's one module.
//
//go:embed page.js
var Page []byte
