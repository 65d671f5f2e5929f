// Package gate reads the config file, and runs on its targets everything that CI should.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sseprove/sseprove/model/api"
	"github.com/sseprove/sseprove/model/setting"
	"github.com/sseprove/sseprove/sim/internal/textfile"
)

const (
	configName     = "sseprove.yaml"
	maxConfigBytes = 256 << 10
	usualTraces    = "traces"
)

// Config is what a config file says.
type Config struct {
	// API is never nil.
	API *api.API

	// path is empty if there is no file.
	path string
	// flags make another command read the same file.
	flags []string
	// traces and targets are nil if their key is left out.
	traces  []string
	targets []Target
}

// Load reads the config file at path. With no path it reads the one in the working folder, if there is one.
// An error names the file and the line.
func Load(path string) (*Config, error) {
	c := &Config{API: api.Default(), path: path}
	if path != "" {
		c.flags = []string{"--config", path}
	} else if found := configsIn("."); len(found) > 1 {
		return nil, fmt.Errorf("both %s exist; remove one, or choose one with --config", strings.Join(found, " and "))
	} else if len(found) == 1 {
		c.path = found[0]
	} else {
		return c, nil
	}
	text, err := textfile.Read(c.path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	if err := c.parse(text); err != nil {
		return nil, placed(c.path, err)
	}
	return c, nil
}

// configsIn knows both endings, since a config that was overlooked would leave its targets unjudged.
func configsIn(dir string) []string {
	return slices.DeleteFunc([]string{filepath.Join(dir, configName), filepath.Join(dir, "sseprove.yml")}, missing)
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist)
}

var lineInError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// placed starts an error with file:line, which editors and CI logs turn into a link.
func placed(path string, err error) error {
	prefix := lineInError.FindStringSubmatch(err.Error())
	return fmt.Errorf("%s: %s", strings.TrimSuffix(path+":"+prefix[1], ":"), err.Error()[len(prefix[0]):])
}

var (
	// YAML refuses a tab on a line that is otherwise blank, where no one can see it.
	blankLine = regexp.MustCompile(`(?m)^[ \t]+\r?$`)
	oddSpace  = regexp.MustCompile(`(?m)^ *\t|\x{A0}`)
)

func (c *Config) parse(text string) error {
	text = blankLine.ReplaceAllString(text, "")
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for read := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && oddSpace.MatchString(text) {
			return fmt.Errorf("%w; YAML needs plain spaces, not tabs or no-break spaces", err)
		} else if err != nil {
			return fmt.Errorf("%w; this is not valid YAML", err)
		}
		root := setting.New("", document.Content[0].Line, document.Content[0])
		if root.IsNull() {
			continue
		} else if read {
			return root.Wrap(errors.New("a second YAML document starts here; remove the --- above it"))
		}
		if err := c.read(root); err != nil {
			return err
		}
		read = true
	}
}

func (c *Config) read(root setting.Setting) error {
	// What a target may ask for depends on the api, wherever that stands in the file.
	var targets, mapping setting.Setting
	err := root.Section(setting.Keys{
		"traces":  c.readTraces,
		"targets": func(s setting.Setting) error { targets = s; return nil },
		"api":     func(s setting.Setting) error { mapping = s; return nil },
	})
	if err != nil {
		return err
	}
	if c.API, err = api.FromYAML(mapping.Node); err != nil || targets.Node == nil {
		return err
	}
	c.targets = []Target{}
	return targets.List("a list, with a dash before each target", c.readTarget)
}

func (c *Config) readTraces(s setting.Setting) error {
	c.traces = []string{}
	return s.List("a list of files or folders, as in [traces]", func(s setting.Setting) error {
		path, err := text(s)
		c.traces = append(c.traces, within(c.dir(), path))
		return err
	})
}

func (c *Config) dir() string { return filepath.Dir(cmp.Or(c.path, configName)) }

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
