package main

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/common"
	"github.com/mcpkit/mcpkit/pkg/fault"
	"github.com/mcpkit/mcpkit/pkg/safepath"
)

func (s *server) fileResource() common.Resource {
	return common.Resource{
		URI:         "file://{+path}",
		Name:        "file",
		Description: "A file's content or a folder's entries. Subscribe to hear of changes.",
		Read: func(ctx context.Context, uri string) (common.Contents, error) {
			name, err := pathOfURI(uri)
			if err != nil {
				return common.Contents{}, err
			}
			p, err := s.resolve(ctx, name, safepath.Read)
			if err != nil {
				return common.Contents{}, err
			}
			if p.Info == nil || !p.Info.IsDir() {
				return readWhole(p)
			}
			l := listing{order: byName}
			err = s.list(ctx, name, &l)
			return common.Contents{Text: l.page(ctx).Result().Text, MIMEType: plainText}, err
		},
	}
}

const (
	plainText = "text/plain"
	// maxResourceBytes is low because a resource is encoded several times on its way out.
	maxResourceBytes = 2 << 20
)

// readWhole returns a file as text if it is that without loss, and else as bytes.
func readWhole(p safepath.Path) (common.Contents, error) {
	file, content, err := openText(p, "")
	if err != nil {
		return common.Contents{}, err
	}
	defer file.Close()
	if content.Size() <= maxResourceBytes && !content.IsBinary() {
		if decoded, err := content.Decode(); err == nil {
			return common.Contents{Text: decoded, MIMEType: plainText}, nil
		}
	}
	return readBlob(p, content, maxResourceBytes)
}

// rootResources gives a host somewhere to start, as a template is not listed.
func (s *server) rootResources() (resources []common.Resource) {
	if s.roots.fixed == nil {
		return nil
	}
	for _, root := range s.roots.fixed.Roots() {
		resources = append(resources, common.Resource{URI: uriOfPath(root.Real), Name: root.Given, MIMEType: plainText, Read: s.fileResource().Read})
	}
	return resources
}

func pathOfURI(uri string) (string, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return "", fault.InvalidArgument.Errorf("%q is not a file:// URI", uri)
	}
	path := u.Path
	if u.Host != "" && u.Host != "localhost" {
		path = "//" + u.Host + path
		if filepath.VolumeName(path) == "" {
			return "", fault.InvalidArgument.Errorf("%q names another machine", uri).Hint("Write file:/// before an absolute path")
		}
	} else if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return filepath.FromSlash(path), nil
}

func uriOfPath(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
