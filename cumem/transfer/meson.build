subdir('staging')
subdir('copy')
subdir('scatter')
subdir('file')
