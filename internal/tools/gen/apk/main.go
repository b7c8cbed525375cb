// Command apk packs the example shaders as Unity would, for the manual's audit of an Android build.
package main

import (
	"log"
	"os"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

//go:generate go run .

const testdata = "../../../../testdata/"

func shader(name string) []byte {
	module, err := os.ReadFile(testdata + "shaders/" + name + ".spv")
	if err != nil {
		log.Fatal(err)
	}
	return module
}

func main() {
	log.SetFlags(0)
	u := packtest.Unity6
	vertex, fragment := shader("mesh.vert"), shader("mesh.frag")
	lit := u.Shader("Game/Lit", packtest.UnityStages(nil, vertex, fragment), packtest.UnityStages([]string{"FOG_LINEAR"}, vertex, fragment))
	// This stands in for the shader of that name, which is Unity's and cannot be copied.
	blit := u.Shader("Hidden/VR/BlitFromTex2DToTexArraySlice", packtest.UnityStages(nil, vertex, nil, nil, nil, shader("normals.geom")))
	data := packtest.PlayerBundle.Of(spvtest.Files{"sharedassets0.assets": u.File(lit), "Resources/unity_builtin_extra": u.File(blit)})
	apk := packtest.ZipBy(0, "assets/bin/Data/data.unity3d", data, data)
	if err := os.WriteFile(testdata+"unity/game.apk", apk, 0o666); err != nil {
		log.Fatal(err)
	}
}
