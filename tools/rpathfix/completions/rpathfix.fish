# Made from tools/rpathfix/usage.cpp by tools/manuals/fish.cpp. Edit those.

function __rpathfix_names
    rpathfix envs 2>/dev/null | string replace --filter --regex ' {2,}/' \t/
end

function __rpathfix_rules
    rpathfix rules 2>/dev/null | string replace --filter --regex '^  (\S+) +' '$1\t'
end

set -l first 'not __fish_seen_subcommand_from check explain preview tree why show fix undo edit bundle hook envs rules'
set -l after __fish_seen_subcommand_from

complete -c rpathfix -n $first -a check -d "Say what will not load, and why"
complete -c rpathfix -n "$after check" -l format -r -f -a markdown
complete -c rpathfix -n "$after check" -l format -r -f -a github
complete -c rpathfix -n $first -a explain -d "Diagnose an error that you paste"
complete -c rpathfix -n "$after explain" -l format -r -f -a markdown
complete -c rpathfix -n $first -a preview -d "Say what an install, update or removal will break or cure"
complete -c rpathfix -n $first -a tree -d "Show each library that a file loads, and how it is found"
complete -c rpathfix -n "$after tree" -l format -r -f -a dot
complete -c rpathfix -n $first -a why -d "Say who owns a library, and who needs it"
complete -c rpathfix -n $first -a show -d "Show one file's load commands, signature and symbols"
complete -c rpathfix -n $first -a fix -d "Show a verified repair, ask, and apply it"
complete -c rpathfix -n $first -a undo -d "Reverse a repair, finished or interrupted"
complete -c rpathfix -n "$after undo" -f
complete -c rpathfix -n $first -a edit -d "Change load commands, with install_name_tool's flags"
complete -c rpathfix -n $first -a bundle -d "Copy into an app or a folder the libraries that it needs"
complete -c rpathfix -n "$after bundle" -f -a '(__fish_complete_directories)'
complete -c rpathfix -n $first -a hook -d "Check files from a package's post-link script"
complete -c rpathfix -n $first -a envs -d "List the conda, mamba and pixi environments"
complete -c rpathfix -n "$after envs" -f
complete -c rpathfix -n $first -a rules -d "List the causes that it knows, or explain one"
complete -c rpathfix -n "$after rules" -f -a '(__rpathfix_rules)'

complete -c rpathfix -s p -l prefix -r -f -a '(__fish_complete_directories)' -d "The conda environment, venv or python at this path"
complete -c rpathfix -s n -l name -r -f -a '(__rpathfix_names)' -d "The environment with this name"
complete -c rpathfix -l all-envs -d "Every environment that can be found"
complete -c rpathfix -l sysroot -r -f -a '(__fish_complete_directories)' -d "A folder that stands for the Mac's /"
complete -c rpathfix -l env -r -f -d "Set a variable in the simulation"
complete -c rpathfix -l cwd -r -f -a '(__fish_complete_directories)' -d "Where relative paths start"
complete -c rpathfix -l macos -r -f -d "Simulate this release, such as 15.4"
complete -c rpathfix -l arch -r -f -a 'arm64 x86_64' -d "Simulate an arm64 or x86_64 process"
complete -c rpathfix -l host -r -d "The program that opens modules (default: the env's python)"
complete -c rpathfix -l no-host -d "Open the modules from a program that has no rpaths"
complete -c rpathfix -l refused -r -d "Assume that macOS has refused this file"
complete -c rpathfix -l quick -d "Do not look for missing symbols or bad signatures"
complete -c rpathfix -l ignore -r -f -a '(__rpathfix_rules)' -d "Neither report nor repair this rule; RULE:GLOB for some files"
complete -c rpathfix -l fail-on -r -f -d "Exit 1 for an error (the default), or also for a warning"
complete -c rpathfix -s j -l jobs -r -f -d "Threads to use (default: one for each core)"
complete -c rpathfix -l format -r -f -a 'text json' -d "text or json; markdown, github or dot for some commands"
complete -c rpathfix -s v -l verbose -d "Show more, such as system libraries"
complete -c rpathfix -s q -l quiet -d "Print one line for each problem, and nothing if all is well"
complete -c rpathfix -s h -l help -d "Show help"
complete -c rpathfix -l version -d "Show the version"
complete -c rpathfix -n "$after check" -l standalone -d "Check as on a Mac that has only these files and the system"
complete -c rpathfix -n "$after tree" -l dlopen -r -d "Have the host open this name, instead of FILE"
complete -c rpathfix -n "$after show" -l symbols -d "Also list what it imports and exports"
complete -c rpathfix -n "$after fix" -l dry-run -d "Show the plan and change nothing"
complete -c rpathfix -n "$after fix" -s y -l yes -d "Do not ask; needed without a terminal"
complete -c rpathfix -n "$after fix" -l packages -d "First find builds that fit, and have the client install them"
complete -c rpathfix -n "$after fix" -l max-downloads -r -f -d "Builds that --packages may download to try (default: 40)"
complete -c rpathfix -n "$after fix" -l max-megabytes -r -f -d "Megabytes that --packages may download (default: 2000)"
complete -c rpathfix -n "$after fix" -l unsafe -d "Also make the repairs that involve a guess"
complete -c rpathfix -n "$after undo" -l list -d "List the repairs, and change nothing"
complete -c rpathfix -n "$after undo" -l skip-changed -d "Leave the files that have changed since, and undo the rest"
complete -c rpathfix -n "$after edit" -o add_rpath -r -f -d "Add an rpath, after the others"
complete -c rpathfix -n "$after edit" -o delete_rpath -r -f -d "Drop an rpath"
complete -c rpathfix -n "$after edit" -o rpath -r -f -d "Change an rpath"
complete -c rpathfix -n "$after edit" -o change -r -f -d "Change a dependency's load path, if the file has it"
complete -c rpathfix -n "$after edit" -o id -r -f -d "Change a library's install name"
complete -c rpathfix -n "$after edit" -l drop-duplicate-rpaths -d "Keep only the first of equal rpaths, as macOS 15.4 demands"
complete -c rpathfix -n "$after edit" -l clear-zero-fill -d "Clear the offsets of zero-fill sections, which macOS 27 refuses"
complete -c rpathfix -n "$after edit" -l sign -d "Sign ad hoc; every edit does this too"
complete -c rpathfix -n "$after edit" -l dry-run -d "Say which files would change, and change nothing"
complete -c rpathfix -n "$after bundle" -l into -r -f -d "Where copies go (default: Contents/Frameworks, or lib)"
complete -c rpathfix -n "$after bundle" -l dry-run -d "Say what would be copied and edited, and change nothing"
complete -c rpathfix -n "$after hook" -l fix -d "Make the safe repairs that change these files alone"
complete -c rpathfix -n "$after hook" -l strict -d "Print problems and exit 1 on an error, for a recipe's tests"
