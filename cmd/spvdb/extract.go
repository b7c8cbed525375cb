package main

import (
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
			"A different module that is there already is not replaced.\n" + moduleHelp,
		Example: "  spvdb extract 3fa9c1 > crash.spv\n  spvdb extract --all --out unpacked/",
		Args: func(_ *cobra.Command, args []string) error {
			if o.all == (len(args) > 0) || len(args) != 1 && (o.out == "" || o.out == "-") {
				return errors.New("name one module, or give --out FOLDER with several modules or --all")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if info, err := os.Stat(o.out); len(args) != 1 || err == nil && info.IsDir() || o.out != "" && os.IsPathSeparator(o.out[len(o.out)-1]) {
				return o.corpus.find(cmd.Context(), a, func(f locate.Finder) error { return o.intoFolder(cmd.Context(), a, f, args) })
			}
			m, err := o.corpus.findOne(cmd.Context(), a, args[0])
			switch {
			case err != nil:
			case o.out != "" && o.out != "-":
				err = outfile.Target{Path: o.out, Kind: outfile.Module}.WriteBytes(m.Data)
			case isTerminal(a.stdout):
				err = errors.New("a module is binary; redirect it to a file, or give --out")
			default:
				_, err = a.stdout.raw.Write(m.Data)
			}
			return err
		},
	}
	o.corpus.addStoredFlags(cmd)
	cmd.Flags().StringVarP(&o.out, "out", "o", "", "the file or folder to write (`path`)")
	cmd.Flags().BoolVar(&o.all, "all", false, "extract every file of the database")
	return cmd
}

func (o *extractOptions) intoFolder(ctx context.Context, a *app, f locate.Finder, names []string) error {
	folder, err := locate.OpenFolder(o.out)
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
