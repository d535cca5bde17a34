#compdef tensortutor
# Commands and options come from the program's own help, so they cannot fall out of date.
local -a choices
case $words[CURRENT-1] in
--cuda) choices=(auto real sim off) ;;
--lang) choices=(en ko) ;;
--format) choices=(text json junit csv canvas gradescope github html) ;;
*) ((CURRENT == 2)) && choices=($($words[1] --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')) ;;
esac
[[ $PREFIX == -* ]] && choices=($($words[1] ${words[2]:#-*} --help 2>/dev/null | grep -o -- ' --[a-z-]\+'))
if (($#choices)); then compadd -a choices; else _files; fi
