function __rpathfix_names
    rpathfix envs 2>/dev/null | string replace --filter --regex ' {2,}/' \t/
end

function __rpathfix_rules
    rpathfix rules 2>/dev/null | string replace --filter --regex '^  (\S+) +' '$1\t'
end

set -l first 'not __fish_seen_subcommand_from check explain tree fix undo edit hook envs rules'
set -l after __fish_seen_subcommand_from

complete -c rpathfix -n $first -a check -d 'Say what will not load, and why'
complete -c rpathfix -n $first -a explain -d 'Diagnose an error that you paste'
complete -c rpathfix -n $first -a tree -d 'Show each library that a file loads'
complete -c rpathfix -n $first -a fix -d 'Show a verified repair, ask, and apply it'
complete -c rpathfix -n $first -a undo -d 'Reverse a repair'
complete -c rpathfix -n $first -a edit -d 'Change the load commands of a file'
complete -c rpathfix -n $first -a hook -d 'Check files from a post-link script'
complete -c rpathfix -n $first -a envs -d 'List the environments'
complete -c rpathfix -n $first -a rules -d 'List the causes, or explain one'

complete -c rpathfix -s p -l prefix -x -a '(__fish_complete_directories)' -d 'The environment at this path'
complete -c rpathfix -s n -l name -x -a '(__rpathfix_names)' -d 'The environment with this name'
complete -c rpathfix -l all-envs -d 'Every environment'
complete -c rpathfix -l sysroot -x -a '(__fish_complete_directories)' -d 'A folder that stands for the root of a Mac'
complete -c rpathfix -l env -x -d 'Set a variable in the simulation'
complete -c rpathfix -l cwd -x -a '(__fish_complete_directories)' -d 'Where relative paths start'
complete -c rpathfix -l macos -x -d 'Simulate this release'
complete -c rpathfix -l arch -x -a 'arm64 x86_64' -d 'Simulate this architecture'
complete -c rpathfix -l host -r -d 'Who calls dlopen'
complete -c rpathfix -l quick -d 'Do not look for missing symbols or bad signatures'
complete -c rpathfix -l ignore -x -a '(__rpathfix_rules)' -d 'Neither report nor repair this rule'
complete -c rpathfix -s j -l jobs -x -d 'Threads to use'
complete -c rpathfix -l format -x -a 'text json' -d 'What to print'
complete -c rpathfix -s v -l verbose -d 'Show more'
complete -c rpathfix -s h -l help -d 'Show help'
complete -c rpathfix -l version -d 'Show the version'

complete -c rpathfix -n "$after tree" -l format -x -a dot -d 'What to print'
complete -c rpathfix -n "$after tree" -l dlopen -r -d 'Have the host open this name'
complete -c rpathfix -n "$after fix" -l dry-run -d 'Show the plan and change nothing'
complete -c rpathfix -n "$after fix" -s y -l yes -d 'Do not ask'
complete -c rpathfix -n "$after fix" -l unsafe -d 'Also make the repairs that involve a guess'
complete -c rpathfix -n "$after undo" -l list -d 'List the repairs'
complete -c rpathfix -n "$after undo" -l skip-changed -d 'Leave the files that have changed since'
complete -c rpathfix -n "$after edit" -o add_rpath -x -d 'Add an rpath'
complete -c rpathfix -n "$after edit" -o delete_rpath -x -d 'Drop an rpath'
complete -c rpathfix -n "$after edit" -o rpath -x -d 'Change an rpath'
complete -c rpathfix -n "$after edit" -o change -x -d 'Change a load path'
complete -c rpathfix -n "$after edit" -o id -x -d 'Change the install name'
complete -c rpathfix -n "$after edit" -l sign -d 'Sign ad hoc'
complete -c rpathfix -n "$after hook" -l fix -d 'Make the safe repairs'
complete -c rpathfix -n "$after hook" -l strict -d 'Print errors and exit 1'
complete -c rpathfix -n "$after rules" -f -a '(__rpathfix_rules)'
complete -c rpathfix -n "$after undo envs" -f
