package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/base/render"
)

type extractOptions struct {
	corpus corpusFlags
	out    string
	all    bool
}

func newExtract(a *app) *cobra.Command {
	var o extractOptions
	cmd := &cobra.Command{
		Use:   "extract X...",
		Short: "Write the original bytes of modules",
		Long: "Writes a module to standard output or to a file, or several into a folder under their paths.\n" +
			"--out is a folder if it is one already, ends in a slash, or takes several modules.\n" +
			"Another module is replaced only if it is a spare copy of one in the database.\n" + moduleHelp,
		Example: "  spvdb extract 3fa9c1 > crash.spv\n  spvdb extract --all --out unpacked/",
		Args: func(_ *cobra.Command, args []string) error {
			if o.all == (len(args) > 0) || len(args) != 1 && (o.out == "" || o.out == "-") {
				return errors.New("name one module, or give --out FOLDER with several modules or --all")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.corpus.find(cmd.Context(), a, func(f locate.Finder) error {
				if len(args) != 1 || o.namesFolder() {
					return o.intoFolder(cmd.Context(), a, f, args)
				}
				return o.intoFile(cmd.Context(), a, f, args[0])
			})
		},
	}
	o.corpus.addStoredFlags(cmd)
	cmd.Flags().StringVarP(&o.out, "out", "o", "", "the file or folder to write (`path`)")
	cmd.Flags().BoolVar(&o.all, "all", false, "extract every file of the database")
	return cmd
}

func (o *extractOptions) namesFolder() bool {
	info, err := os.Stat(o.out)
	return err == nil && info.IsDir() || o.out != "" && os.IsPathSeparator(o.out[len(o.out)-1])
}

func (o *extractOptions) intoFile(ctx context.Context, a *app, f locate.Finder, name string) error {
	m, err := f.Find(ctx, name)
	if err != nil {
		return err
	}
	target := outfile.Target{Path: cmp.Or(o.out, "-"), Kind: f.ModuleKind()}
	if target.IsStdout() && isTerminal(a.stdout) {
		return errors.New("a module is binary; redirect it to a file, or give --out")
	}
	return target.WriteBytes(m.Data)
}

func (o *extractOptions) intoFolder(ctx context.Context, a *app, f locate.Finder, names []string) error {
	folder, err := locate.OpenFolder(o.out, f.ModuleKind())
	if err != nil {
		return err
	}
	defer folder.Close()
	if o.all {
		err = f.All(ctx, folder.Write)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		var m locate.Module
		if m, err = f.Find(ctx, names[i]); err == nil {
			err = folder.Write(m)
		}
	}
	if err == nil {
		a.say("wrote %s to %s", render.Count(folder.Count(), "file"), o.out)
	}
	return err
}
