# Prints what zsh offers at the end of a line:  zsh -f complete.zsh FUNCTION_FOLDER LINE
# Completion runs only in an interactive shell, so one is driven through a pseudo-terminal.
zmodload zsh/zpty
cat > setup.zsh <<SETUP
fpath=(${(q)1} \$fpath)
autoload compinit && compinit -u -d ./dump
compadd() {
    if [[ \${@[1,(i)(-|--)]} == *-(O|A|D)\ * ]]; then builtin compadd "\$@"; return; fi
    local -a offered
    builtin compadd -O offered "\$@"
    print -l -- \$offered >> offered
}
unsetopt auto_list
PS1='ready>'
bindkey -e
SETUP
: > offered
zpty shell zsh -f -i
zpty -w shell 'source ./setup.zsh'
zpty -r shell screen '*ready>*'
zpty -w shell "$2"$'\t\C-uexit'
zpty -r shell > screen
cat offered
