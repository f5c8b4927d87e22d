package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// readDocuments returns our licence, and those of all the code in the binaries.
func readDocuments(p platform) ([]member, error) {
	own, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	const format = "{{if eq .ImportPath `runtime`}}Go\t{{.Root}}{{end}}{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	listed, err := p.goCommand("list", "-deps", "-f", format, "./cmd/...", "./servers/...").Output()
	if err != nil {
		return nil, err
	}
	var notices []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		text, err := licenceIn(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", module, err)
		}
		notices = fmt.Appendf(notices, "======== %s\n\n%s\n", module, text)
	}
	return []member{{name: "LICENSE", data: own}, {name: "THIRD_PARTY_LICENSES", data: notices}}, nil
}

func licenceIn(dir string) (text []byte, err error) {
	isLicence := regexp.MustCompile(`(?i)^(licen[cs]es?|copying|notice|patents)([-./].*)?$`)
	for _, pattern := range []string{"*", "licenses/*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isLicence.MatchString(name) }) {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil { // else a folder
				text = append(append(text, data...), '\n')
			}
		}
	}
	if text == nil {
		return nil, fmt.Errorf("no licence file in %s", dir)
	}
	return text, nil
}
