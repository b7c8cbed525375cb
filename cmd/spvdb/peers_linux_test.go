package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/spvdb/spvdb/internal/testkit/gputest"
)

func TestScriptsThatNeedPeers(t *testing.T) {
	path, params := gputest.Path(t), scriptsIn("testdata/script/peers")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", env.Getenv("PATH")+":"+path)
		return setup(env)
	}
	testscript.Run(t, params)
}
