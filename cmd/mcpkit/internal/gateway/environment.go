package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
)

// ancestorsVariable lists the configs of the gateways above a process.
const ancestorsVariable = "MCPKIT_GATEWAY_ANCESTORS"

// inherited are the variables that say where a program runs. The rest of the
// gateway's may be one server's secrets, which the others must not get.
var inherited = []string{
	"HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// childEnvironment returns what every stdio server starts with. It refuses a
// config that lists its own gateway, which would start copies without end.
func childEnvironment(config string, private []string) ([]string, error) {
	real, err := filepath.EvalSymlinks(config)
	if err == nil {
		real, err = filepath.Abs(real)
	}
	if err != nil {
		return nil, err
	}
	ancestors := os.Getenv(ancestorsVariable)
	if slices.Contains(strings.Split(ancestors, "\n"), real) {
		return nil, fmt.Errorf("%s lists the gateway that serves it; remove that entry", config)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !slices.Contains(inherited, name) && !strings.HasPrefix(name, "LC_") && !strings.HasPrefix(name, "XDG_")
	})
	private = append(private, config)
	for i, path := range private {
		if private[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return append(env, ancestorsVariable+"="+ancestors+"\n"+real, common.PrivateFilesVariable+"="+strings.Join(private, "\n")), nil
}
