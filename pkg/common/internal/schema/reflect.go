// Package schema derives parameters from Go structs ([Fields]) and fits what a
// client sent to them ([Checker]).
package schema

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/mcpkit/mcpkit/pkg/catalog"
)

// JSONText is a string argument that holds JSON.
type JSONText string

// Fields describes a struct by its tags, which common.NewTool documents.
// Embedded structs are flattened.
func Fields(t reflect.Type) ([]catalog.Param, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	var params []catalog.Param
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous || !field.IsExported() || field.Tag.Get("json") == "-" {
			continue
		}
		param, err := paramOf(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		params = append(params, param)
	}
	return params, nil
}

func paramOf(field reflect.StructField) (catalog.Param, error) {
	param, err := typeOf(field.Type)
	if err != nil {
		return param, err
	}
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	fallback, hasDefault := field.Tag.Lookup("default")
	param.Name = name
	param.Description = field.Tag.Get("desc")
	param.Pattern = field.Tag.Get("pattern")
	param.Required = !hasDefault && !strings.Contains(options, "omit")
	if enum := field.Tag.Get("enum"); enum != "" {
		param.Enum = strings.Split(enum, "|")
	}
	if hasDefault {
		if param.Default, err = parseScalar(param.Type, fallback); err != nil {
			return param, err
		}
	}
	if param.Min, err = parseBound(field.Tag.Get("min")); err != nil {
		return param, err
	}
	param.Max, err = parseBound(field.Tag.Get("max"))
	return param, err
}

func typeOf(t reflect.Type) (catalog.Param, error) {
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.String:
		return catalog.Param{Type: catalog.String, HoldsJSON: t == reflect.TypeFor[JSONText]()}, nil
	case reflect.Bool:
		return catalog.Param{Type: catalog.Boolean}, nil
	case reflect.Int, reflect.Int64:
		return catalog.Param{Type: catalog.Integer}, nil
	case reflect.Float64:
		return catalog.Param{Type: catalog.Number}, nil
	case reflect.Slice:
		items, err := typeOf(t.Elem())
		return catalog.Param{Type: catalog.Array, Items: &items}, err
	case reflect.Struct:
		fields, err := Fields(t)
		return catalog.Param{Type: catalog.Object, Fields: fields}, err
	default:
		return catalog.Param{}, fmt.Errorf("%s has no portable schema", t)
	}
}

func parseScalar(t catalog.Type, text string) (any, error) {
	switch t {
	case catalog.Integer:
		return strconv.ParseInt(text, 10, 64)
	case catalog.Number:
		return strconv.ParseFloat(text, 64)
	case catalog.Boolean:
		return strconv.ParseBool(text)
	default:
		return text, nil
	}
}

func parseBound(text string) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	bound, err := strconv.ParseFloat(text, 64)
	return &bound, err
}
