#compdef spanfold
local -a commands specs

# @GENERATED@

if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    _arguments '--help[List the commands]' '--version[Print the version]'
elif ((CURRENT == 2)); then
    commands+=('help:Show how to use a command')
    _describe command commands
elif [[ $words[2] == help ]]; then
    ((CURRENT == 3)) && _describe command commands
else
    shift words
    ((CURRENT--))
    _arguments -s -S : $specs
fi
