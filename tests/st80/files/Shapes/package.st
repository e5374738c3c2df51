Package { #name : #Shapes }
