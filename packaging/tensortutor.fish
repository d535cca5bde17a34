# Commands and options come from the program's own help, so they cannot fall out of date.
function __tensortutor_options
    set -l command (commandline -opc | string match -rv '^-')[2]
    tensortutor $command --help 2>/dev/null | string replace -rf '^.{6}(--[a-z-]+)(?: \S+)?\s\s+(.*)' '$1\t$2'
end

complete -c tensortutor -n __fish_use_subcommand -f -a "(tensortutor --help | string replace -rf '^  ([a-z]+) +' '\$1\t')"
complete -c tensortutor -n 'string match -q -- "-*" (commandline -ct)' -f -a '(__tensortutor_options)'
complete -c tensortutor -l cuda -x -a 'auto real sim off'
complete -c tensortutor -l lang -x -a 'en ko'
complete -c tensortutor -l format -x -a 'text json junit csv canvas gradescope github html'
