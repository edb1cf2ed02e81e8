package sim

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var number = regexp.MustCompile(`=-?[0-9.]+;`)

var (
	weaponTypes = strings.Fields(`Cannon LaserCannon BeamLaser MissileLauncher StarburstLauncher TorpedoLauncher
		Melee LightningCannon AircraftBomb DGun Shield`)
	recoilKeys = strings.Fields(`heightmod heightboostfactor cylindertargeting targetborder proximitypriority accuracy
		sprayangle targetmoveerror predictboost leadlimit ownerexpaccweight projectiles burst windup beamtime
		minintensity trajectoryheight tracks turnrate mygravity paralyzer paralyzetime noexplode collideground
		shieldradius shieldpower shieldstartingpower shieldpowerregen shieldrepulser shieldforce shieldmaxspeed
		shieldintercepttype idleautoheal idletime autoheal power flankingbonusmode flankingbonusmax
		flankingbonusmobilityadd weaponslaveto2 slopemod depthmod`)
)

// withRecoilKeys adds a weapon type and some of Recoil's keys to each section of a file.
func withRecoilKeys(data []byte, random *rand.Rand) []byte {
	return regexp.MustCompile(`\{`).ReplaceAllFunc(data, func([]byte) []byte {
		text := "{weapontype=" + weaponTypes[random.IntN(len(weaponTypes))] + ";"
		for _, key := range recoilKeys {
			if random.IntN(4) == 0 {
				text += key + "=2;"
			}
		}
		return []byte(text)
	})
}

// distorted returns the built-in game with one in every few numbers replaced by an extreme. For half of the
// seeds it is a Spring mod.
func distorted(t *testing.T, seed uint64) fs.FS {
	extremes := []string{
		"0", "1", "-1", "0.00002", "31", "32767", "-32768", "65535", "1000000", "2147483647", "-2147483648", "1e12",
	}
	random := rand.New(rand.NewPCG(seed, 0))
	files := fstest.MapFS{}
	spring := seed/16%2 == 1
	if spring {
		files["modinfo.tdf"] = &fstest.MapFile{}
	}
	builtin := os.DirFS("gamedata/builtin")
	err := fs.WalkDir(builtin, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(builtin, name)
		if folder := path.Dir(name); folder != "scripts" && folder != "objects3d" {
			if spring {
				data = withRecoilKeys(data, random)
			}
			data = number.ReplaceAllFunc(data, func(was []byte) []byte {
				if random.Uint64N(2+seed%16) > 0 {
					return was
				}
				return []byte("=" + extremes[random.IntN(len(extremes))] + ";")
			})
		}
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
	want(t, "error", err, nil)
	return files
}

// FuzzGame shows that whatever numbers the loader lets through are safe to play with.
func FuzzGame(f *testing.F) {
	for seed := range uint64(32) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		a, stream := zooOf(t, plan{layer: distorted(t, seed)}), randomStream(seed, 100)
		for range 300 {
			stream = a.stepWith(stream)
		}
		a.checkSound()
	})
}
