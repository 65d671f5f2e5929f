package gate

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"

	"github.com/sseprove/sseprove/sim/explore"
)

// commitVariables hold the commit under GitHub Actions, GitLab and Woodpecker, CircleCI, Buildkite,
// Jenkins, Azure Pipelines, Bitbucket, Travis, Drone, CodeBuild and TeamCity.
var commitVariables = []string{
	"GITHUB_SHA", "CI_COMMIT_SHA", "CIRCLE_SHA1", "BUILDKITE_COMMIT", "GIT_COMMIT", "BUILD_SOURCEVERSION",
	"BITBUCKET_COMMIT", "TRAVIS_COMMIT", "DRONE_COMMIT_SHA", "CODEBUILD_RESOLVED_SOURCE_VERSION", "BUILD_VCS_NUMBER",
}

// CommitSeed returns the commit under CI, so that running a job again gives the same verdict.
// Shards must agree on their seed, so they get one anywhere. Otherwise it is empty, and a seed can be drawn.
func CommitSeed(ctx context.Context, shard explore.Shard) string {
	for _, name := range commitVariables {
		if commit := os.Getenv(name); commit != "" {
			return commit
		}
	}
	if ci := os.Getenv("CI"); (ci == "" || ci == "false" || ci == "0") && shard.Count == 0 {
		return ""
	}
	head, _ := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output()
	return cmp.Or(strings.TrimSpace(string(head)), "0")
}
