function __cubekiln_offers
    set -l typed (commandline --current-token --cut-at-cursor)
    cubekiln __complete (commandline --current-process --tokenize --cut-at-cursor)[2..] "$typed" 2>/dev/null
end
complete --command cubekiln --no-files --condition 'count (__cubekiln_offers) >/dev/null' --arguments '(__cubekiln_offers)'
