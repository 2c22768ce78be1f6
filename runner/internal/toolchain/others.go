package toolchain

// others are the languages whose projects loop cannot detect. They are tested through a Makefile, or as the settings say.
var others = language{
	sources: ".c .h .cc .cpp .hpp .cs .rb .php .ex .exs .swift .zig .lua .sh",
	manifests: `Gemfile Gemfile.lock composer.json composer.lock *.{cs,fs,vb}proj Directory.Packages.props packages.lock.json
			Package.swift Package.resolved`,
	tests:        "*_test.* *_spec.rb *.bats",
	testSupport:  "*.feature .rspec {spec,rails}_helper.rb *.runsettings xunit.runner.json *.xctestplan",
	interpreters: "sh bash dash zsh bats ruby perl lua",
	needs:        "cmake:CMakeLists.txt bundle:Gemfile composer:composer.json mix:mix.exs swift:Package.swift zig:build.zig dotnet:*.sln,*.??proj",
	variables: `DOTNET_* GEM_HOME GEM_PATH BUNDLE_PATH BUNDLE_GEMFILE RBENV_* COMPOSER_HOME MIX_* ASDF_* MISE_* NIX_*
		CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_* CMAKE_* SDKROOT DEVELOPER_DIR`,
	commands: commands{
		programs: `cc c++ gcc g++ clang clang++ clang-format clang-tidy ar ld pkg-config cmake ctest ninja meson bazel dotnet
			ruby gem bundle rake rails rspec rubocop php composer phpunit mix elixir erl rebar3 gleam swift xcodebuild zig dart flutter
			ghc cabal stack dune opam lua luarocks perl prove Rscript julia shellcheck shfmt bats`,
		launchers: "bundle exec, composer exec",
		scripts:   "rake ..., composer run, composer run-script, composer, ruby, php, perl, mix, ninja ..., bazel run",
		publishing: `gem push, gem yank, dotnet nuget push, mix hex.publish, gleam publish, dart pub publish, flutter pub publish,
			cabal upload, stack upload, luarocks upload`,
		scriptless: "perl -c -e -E -ne -pe, php -l -r, ruby -c -e -ne -pe",
		valued:     "ninja -C, rake -C",
	},
	settings: []settingsFile{
		{"**/{.rspec,*.runsettings,xunit.runner.json,*.xctestplan}", wholeFile},
		{"**/*.{cs,fs,vb}proj", linesMatching(`<(?:Compile Remove|IsTestProject|VSTestTestCaseFilter|RunSettingsFilePath)\b.*`)},
	},
	libraries: "$GEM_HOME $HOME/.gem",
	caches: []cache{
		{tools: "ccache", projects: "CMakeLists.txt meson.build Makefile", folders: "$CCACHE_DIR|$XDG_CACHE_HOME/ccache $XDG_RUNTIME_DIR/ccache-tmp"},
		{tools: "dotnet", projects: "*.sln *.??proj", folders: "$NUGET_PACKAGES|$HOME/.nuget/packages $XDG_DATA_HOME/NuGet"},
		{tools: "composer", projects: "composer.json", folders: "$COMPOSER_CACHE_DIR|$XDG_CACHE_HOME/composer"},
		{tools: "dart flutter", projects: "pubspec.yaml", folders: "$PUB_CACHE|$HOME/.pub-cache"},
		{tools: "mix", projects: "mix.exs", folders: "$HEX_HOME|$HOME/.hex"},
		{tools: "swift", projects: "Package.swift", folders: "$XDG_CACHE_HOME/org.swift.swiftpm $XDG_CACHE_HOME/clang"},
		{tools: "bundle", projects: "Gemfile", folders: "$BUNDLE_USER_CACHE|$HOME/.bundle/cache"},
		{tools: "zig", projects: "build.zig", folders: "$ZIG_GLOBAL_CACHE_DIR|$XDG_CACHE_HOME/zig"},
	},
	executables: "*.{rb,pl,ps1}",
	layouts:     otherLayouts,
	layoutTests: "*{Test,Tests,TestCase,Spec,Suite,IT}.{cs,fs,vb,swift} {*_spec,*_test,test_*}.rb",
	searchPaths: "CPATH *LIBRARY_PATH *INCLUDE_PATH PERL5LIB RUBYLIB",
	testCalls:   []string{testSubcommand("dotnet|swift|mix|zig build"), testProgram("rspec|phpunit|ctest|bats"), testGoal("rake")},
	installs: installs{
		plain: "bundle install, bundle config, lefthook install, git config, git lfs install, true, :, exit, set, export, echo, mkdir, touch, sleep",
	},
	generated: generated{
		installed: "Pods .terraform",
		built:     ".dart_tool .cache CMakeFiles DerivedData .build",
		beside:    []folderBeside{{"deps", "mix.exs", Installed}},
		marks:     map[string]Origin{"CACHEDIR.TAG": Built, "CMakeCache.txt": Built, "project.assets.json": Built},
		files:     "*.o *.a *.so *.dylib *.dll *.exe *.pdb *.beam",
		projects:  "mix.exs",
	},
}

var otherLayouts = []layout{
	// A .NET project's own file declares its dependencies, even if the project is one of tests.
	productPaths(`\.(?:cs|fs|vb)proj$`),
	testPaths(`(?:^|/)(?:[\w.-]+\.(?:Test|\w*Tests|Specs)|(?:Unit|Integration|Functional)Tests)/`),
	testPaths(`(?:^|/|[a-z0-9])Tests\.(?:cs|fs|vb)$`),

	// Swift's packages have Sources and Tests, and Xcode names a folder of tests after its target.
	testPaths(`(?:^|/)Tests/(?:\w+Tests/|.*\.(?:swift|cs|fs|vb|m|mm|php)$)`),
	productPaths(`(?:^|/)Sources/.*\.swift$`),
	testPaths(`(?:^|/)\w*(?:[a-z0-9]|UI)Tests(?:/.*\.(?:swift|m|mm)|\.swift)$`),

	// A folder "spec" is RSpec's only as far as it has Ruby, since it may as well hold an API's description.
	testPaths(`^(?:app|lib)/(?:.*/)?(?:spec|test)/.*_(?:spec|test)\.rb$`),
	productPaths(`^(?:app|lib)/.*\.rb$`),
	testPaths(`(?:^|/)(?:(?:spec|features/(?:support|step_definitions))/.*\.rb$|spec/(?:cassettes|vcr_cassettes|support)/)`),
}

// otherBraces names the source files among these that are written with braces.
const otherBraces = "*.{c,h,cc,cpp,hpp,cs,swift,zig}"
