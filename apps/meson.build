subdir('graphrun')
subdir('schedbench')
